import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { differenceBy, partition } from "es-toolkit";
import { LAB_LABEL } from "../../dist/engine/targets/local/docker.js";
import { cacheFolder } from "../../dist/engine/workstation/paths.js";

const CGROUPS = "/sys/fs/cgroup";

// A process is known as ours by this mark, even after it has detached and left our network namespace. It rides in PATH,
// the one variable that a daemon with a bare environment still inherits.
const MARK = `/nonexistent/${randomUUID()}`;
process.env.PATH += `:${MARK}`;

export function snapshot() {
  const all = new Map(readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) && attempt(describe, name)) || []));
  const isolated = Object.keys(networkInterfaces()).join() === "lo";
  const network = readlinkSync("/proc/self/ns/net");
  const startedByUs = (found) =>
    found !== undefined &&
    (found.marked || (isolated && found.network === network) || startedByUs(all.get(found.parent)));

  // Every lab of a cache shares its private engine. One whose relay someone else started is theirs.
  const othersRelays = [...all.values()].filter((found) => found.command.includes("relay") && !startedByUs(found));
  const isOthers = ({ labId }) => labId !== undefined && othersRelays.some(({ command }) => command.includes(labId));
  const [others, ours] = partition(privateContainers(), isOthers);
  const inAny = (containers, cgroup) => containers.some(({ id }) => cgroup.includes(id));
  const processes = [...all.values()].filter(
    (found) => inAny(ours, found.cgroup) || (startedByUs(found) && !inAny(others, found.cgroup)),
  );
  const cgroups = cgroupsUnder(CGROUPS).filter((path) => !inAny(others, path));
  return { containers: ours, processes, mounts: mounts(), cgroups };
}

/** A line for each container, process, mount and cgroup that is new. What is on its way out gets `graceSeconds`. */
export async function leftoversSince(before, graceSeconds = 10) {
  const deadline = Date.now() + graceSeconds * 1000;
  for (;;) {
    const found = difference(before, snapshot());
    if (found.length === 0 || Date.now() >= deadline) return found;
    await sleep(250);
  }
}

export function difference(before, after) {
  const added = (kind) => differenceBy(after[kind], before[kind], (entry) => entry.id ?? entry);
  const ours = new Set(after.processes.map(({ pid }) => pid));
  const cgroups = added("cgroups");
  // The machine makes groups for its own jobs, and those hold processes that are not ours.
  const isOthers = (top) => [top, ...cgroupsUnder(top)].flatMap(membersOf).some((pid) => !ours.has(pid));
  return [
    ...added("containers").map(({ name }) => `container ${name}`),
    ...added("processes").map(({ pid, command }) => `process ${pid}: ${command}`),
    ...added("mounts").map((mount) => `mount ${mount}`),
    ...cgroups.filter((path) => !cgroups.includes(dirname(path)) && !isOthers(path)).map((path) => `cgroup ${path}`),
  ];
}

/** From the engine's files, which tell even when it has stopped. */
function privateContainers() {
  const folder = join(cacheFolder(), "engine", "containers");
  return (attempt(readdirSync, folder) ?? []).map((id) => {
    const config = attempt(() => JSON.parse(readFileSync(join(folder, id, "config.v2.json"), "utf8")));
    return { id, name: config?.Name ?? id, labId: config?.Config.Labels?.[LAB_LABEL] };
  });
}

function describe(pid) {
  const read = (file) => readFileSync(`/proc/${pid}/${file}`, "utf8");
  const stat = read("stat");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const [state, parent, startTime] = [fields[0], fields[1], fields[19]];
  if (state === "Z") return undefined;
  const found = {
    pid,
    parent,
    id: `${pid}@${startTime}`,
    command: read("cmdline").replaceAll("\0", " ").trim(),
    cgroup: read("cgroup"),
    network: attempt(readlinkSync, `/proc/${pid}/ns/net`),
    marked: attempt(read, "environ")?.includes(MARK),
  };
  return [[pid, found]];
}

function mounts() {
  const lines = readFileSync("/proc/self/mounts", "utf8").trim().split("\n");
  return lines.map((line) => line.split(" ", 3).join(" "));
}

function cgroupsUnder(folder) {
  const entries = attempt(readdirSync, folder, { withFileTypes: true }) ?? [];
  const children = entries.filter((entry) => entry.isDirectory()).map((entry) => join(folder, entry.name));
  return children.flatMap((child) => [child, ...cgroupsUnder(child)]);
}

function membersOf(cgroup) {
  return attempt(readFileSync, join(cgroup, "cgroup.procs"), "utf8")?.match(/\d+/g) ?? [];
}

/** Processes and groups come and go while they are read. */
function attempt(read, ...args) {
  try {
    return read(...args);
  } catch {
    return undefined;
  }
}
