// Logs in to a template's trial clone, and sees that what cloud-init was told has come to be.
import { uniq } from "es-toolkit";
import { LabError, outage } from "../contracts/error.js";
import { warn, type Context } from "../contracts/events.js";
import type { Host, Machine } from "../contracts/host.js";
import type { Plan } from "../contracts/plan.js";
import { withHosts } from "../host/hosts.js";
import { waitForHost } from "../host/wait.js";
import { converge } from "./converge.js";
import { identify } from "./identify.js";
import { offeredVersions, REACH_REPOSITORIES } from "./packages/operations.js";
import { ask, words } from "./shell.js";
import { clockStep } from "./steps/clock.js";
import { sourcesStep } from "./steps/packages.js";
import type { Subject } from "./subject.js";
import { waitForCloudInit } from "./waits.js";

export interface TrialEvidence {
  addresses: string;
  routes: string;
  resolvers: string;
  /** The sizes of the root file system and of the disk under it, in bytes. */
  sizes: string;
  /** By how many seconds its clock is ahead of this machine's. */
  ahead: number;
}

export interface TrialResult {
  id: "address" | "gateway" | "name-servers" | "clock" | "disk" | "packages";
  /** Absent if it is as it should be. */
  problem?: string;
  fix?: string;
}

const RECIPE = "Make the template by the recipe in docs/templates.md";
// The boot partitions and the file system's own tables take the rest.
const LEAST_SHARE = 0.85;
const SPARED_BYTES = 2 ** 30;
const TOLERATED_SECONDS = 60;

/** Throws with all that is wrong. */
export function examineTrial(plan: Plan, machine: Machine, context: Context): Promise<TrialResult[]> {
  return withHosts([machine], async (hosts) => {
    const host = hosts.get(machine.name);
    await waitForHost(host, context).catch((error: unknown) => {
      throw unreachable(plan, error);
    });
    await waitForCloudInit(host, context);
    const subject = await identify({ plan, userKey: { publicKey: "" } }, host, context);
    const results = judgeTrial(subject, await observe(host, context));
    // Without a route or a name server, the repositories could only fail for that reason.
    if (!results.some(({ id, problem }) => problem && ["gateway", "name-servers"].includes(id)))
      results.push(await tryPackages(host, subject, context));
    for (const { id, problem, fix } of results) if (id === "clock" && problem) warn(context, `${problem} ${fix}`);
    const [first, ...others] = results.filter(({ id, problem }) => problem && id !== "clock");
    if (!first) return results;
    const all = [first, ...others];
    const message = `The template's trial clone is not as the lab needs it. ${all.map(({ problem }) => problem).join(" ")}`;
    const fix = `${uniq(all.map(({ fix }) => fix)).join(" ")} After a change to the template, take a new snapshot of it.`;
    throw outage(`template.${first.id}`, message, fix, "target.template");
  });
}

export function judgeTrial(
  { plan, node, system }: Pick<Subject, "plan" | "node" | "system">,
  seen: TrialEvidence,
): TrialResult[] {
  const { gateway, dns, dhcp } = plan.network;
  const network =
    system.family === "debian" ? `${RECIPE}, which replaces ifupdown with netplan and systemd-resolved.` : `${RECIPE}.`;
  const result = (id: TrialResult["id"], problem: string | false | undefined, fix: string): TrialResult =>
    problem ? { id, problem, fix } : { id };
  const route = /^default via (\S+)/m.exec(seen.routes)?.[1];
  const servers = uniq(seen.resolvers.match(/(?<=^nameserver\s+)\S+/gm) ?? []).filter(
    (server) => server !== "127.0.0.53",
  );
  const [root = 0, disk = 0] = words(seen.sizes).map(Number);
  const gib = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(1)} GiB`;
  return [
    result(
      "address",
      !seen.addresses.includes(` ${node.address}/`) && `It lacks the address ${node.address}.`,
      network,
    ),
    result(
      "gateway",
      gateway &&
        (dhcp ? !route : route !== gateway) &&
        `Its default route ${route ? `is via ${route}` : "is missing"}, and the gateway is ${gateway}.`,
      network,
    ),
    result(
      "name-servers",
      dns.length > 0 &&
        (dhcp ? !servers.includes(dns[0]!) : servers[0] !== dns[0]) &&
        `It asks ${servers.length > 0 ? servers.join(", ") : "no name server"}, and network.dns starts with ${dns[0]}.`,
      system.family === "debian" ? network : `${RECIPE}, which empties /etc/resolv.conf.`,
    ),
    result(
      "clock",
      Math.abs(seen.ahead) > TOLERATED_SECONDS &&
        `The trial clone's clock is ${Math.round(Math.abs(seen.ahead))} s off.`,
      "`up` sets it, but each boot starts from the ESXi host's. Have that checked.",
    ),
    result(
      "disk",
      root < disk * LEAST_SHARE - SPARED_BYTES && `Its root file system has ${gib(root)} of the disk's ${gib(disk)}.`,
      "Make / the last partition, without LVM, and install growpart.",
    ),
  ];
}

async function observe(host: Host, context: Context): Promise<TrialEvidence> {
  const asked = Date.now() / 1000;
  const [time, addresses, routes, resolvers, sizes] = await ask(
    host,
    [
      "date +%s",
      "ip -o -4 address show",
      "ip -4 route show default",
      "cat /etc/resolv.conf; grep -q 127.0.0.53 /etc/resolv.conf && cat /run/systemd/resolve/resolv.conf",
      `df -B1 --output=size / | tail -n 1; lsblk -bnrs -o TYPE,SIZE "$(findmnt -nvo SOURCE /)" | sed -n 's/^disk //p'`,
    ],
    context,
  );
  const ahead = Number(time) - Math.min(Math.max(Number(time), asked), Date.now() / 1000);
  return { addresses, routes, resolvers, sizes, ahead };
}

/** As the baseline begins: the clock, the sources, and a package that every node gets. */
async function tryPackages(host: Host, subject: Subject, context: Context): Promise<TrialResult> {
  await converge(host, [clockStep(subject) ?? [], sourcesStep(subject)].flat(), context);
  const name = subject.system.firewall;
  const { offers, complaints } = await offeredVersions(host, subject, [name], context);
  // An image may bring an old index, which offers packages although no repository answers.
  if (offers.get(name)?.length && !/^(E|Err|Error):|Failed to (fetch|download)/m.test(complaints))
    return { id: "packages" };
  return {
    id: "packages",
    problem: `Its repositories do not serve ${name}: ${complaints || "they have no such package"}.`,
    fix: REACH_REPOSITORIES,
  };
}

/** From another subnet, a clone without a gateway cannot answer. */
function unreachable({ network }: Plan, error: unknown): unknown {
  if (!(error instanceof LabError) || error.fields.category !== "infrastructure") return error;
  const fix = `${error.fields.fix} If this machine is not on ${network.subnet}, the clone may lack its gateway. ${RECIPE}.`;
  return new LabError({ ...error.fields, fix }, { cause: error });
}
