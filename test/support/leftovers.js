import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const CGROUPS = "/sys/fs/cgroup";

// A process is known as ours by this mark, even after it has detached and left our network namespace. It rides in PATH,
// the one variable that a daemon with a bare environment still inherits.
const MARK = `/nonexistent/${randomUUID()}`;
process.env.PATH += `:${MARK}`;

export function snapshot() {
  return { processes: ourProcesses(), mounts: mounts(), cgroups: cgroupsUnder(CGROUPS) };
}

/** A line for each process, mount and cgroup that is new. What is on its way out gets `graceSeconds` to go. */
export async function leftoversSince(before, graceSeconds = 10) {
  const deadline = Date.now() + graceSeconds * 1000;
  for (;;) {
    const found = difference(before, snapshot());
    if (found.length === 0 || Date.now() >= deadline) return found;
    await sleep(250);
  }
}

export function difference(before, after) {
  const known = new Set(before.processes.map(({ id }) => id));
  const ours = new Set(after.processes.map(({ pid }) => pid));
  const cgroups = after.cgroups.filter((path) => !before.cgroups.includes(path));
  // The machine makes groups for its own jobs, and those hold processes that are not ours.
  const isOthers = (top) => [top, ...cgroupsUnder(top)].flatMap(membersOf).some((pid) => !ours.has(pid));
  return [
    ...after.processes.filter(({ id }) => !known.has(id)).map(({ pid, command }) => `process ${pid}: ${command}`),
    ...after.mounts.filter((mount) => !before.mounts.includes(mount)).map((mount) => `mount ${mount}`),
    ...cgroups.filter((path) => !cgroups.includes(dirname(path)) && !isOthers(path)).map((path) => `cgroup ${path}`),
  ];
}

/** Those that carry the mark or share a network namespace made for the tests, and all that descend from them. */
function ourProcesses() {
  const isolated = Object.keys(networkInterfaces()).join() === "lo";
  const network = readlinkSync("/proc/self/ns/net");
  const all = new Map(readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) && attempt(describe, name)) || []));
  const isOurs = (found) =>
    found !== undefined && (found.marked || (isolated && found.network === network) || isOurs(all.get(found.parent)));
  return [...all.values()].filter(isOurs);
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
