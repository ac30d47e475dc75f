// Judges whether an engine can carry more guests.
import { outage } from "../../contracts/error.js";
import { formatBytes } from "../../workstation/capacity.js";
import type { EngineHost } from "./engine/running-engine.js";
import type { KernelFacts } from "./kernel-facts.js";
import { addDisk, addMemory, loadModule, raiseInotify, repairCgroups } from "./remedies.js";

const GIB = 2 ** 30;
// What a node with every role takes, with some room. Guests share the workstation, so the plan's sizes do not apply.
const MEMORY_PER_NODE = 768 * 2 ** 20;
const DISK_PER_NODE = 512 * 2 ** 20;
const ROOM_TO_PRELOAD = 6 * GIB;
// By cgroup version: on version 2 each container's shim holds one more. The limit is for all of root's processes.
const INOTIFY_PER_NODE = { 1: 18, 2: 32 };
const INOTIFY_OF_MACHINE = 16;
const KUBELET_CONTROLLERS = ["cpu", "cpuset", "memory", "pids"];

export interface Demand {
  /** The guests that are to be started, and those of any lab that run already. */
  starting: number;
  running: number;
  runsKubelet: boolean;
  buildsImage: boolean;
}

type Shortfall = [code: string, message: string, fix: string];

/** Names all that is lacking at once, so that one round of commands repairs it. */
export function requireNeeds(demand: Demand, host: EngineHost, facts: KernelFacts): void {
  const lacking = [memory, disk, cgroups, inotify, bridgeNetfilter, vxlan]
    .map((need) => need(demand, host, facts))
    .filter((shortfall) => shortfall !== undefined);
  const [code] = lacking[0] ?? [];
  if (!code) return;
  throw outage(code, lacking.map(([, message]) => message).join(" "), lacking.map(([, , fix]) => fix).join(" "));
}

export function diskNeeded({ starting, buildsImage }: Demand): number {
  return starting * DISK_PER_NODE + (buildsImage ? ROOM_TO_PRELOAD : 0);
}

function memory({ starting }: Demand, host: EngineHost, facts: KernelFacts): Shortfall | undefined {
  const [needed, free] = [starting * MEMORY_PER_NODE, Math.min(host.memory, facts.freeMemory ?? Infinity)];
  if (free >= needed) return undefined;
  const enough = Math.ceil((host.memory + needed - free) / GIB) + 1;
  return [
    "memory.low",
    `${guests(starting)} ${formatBytes(needed)} of memory, and ${formatBytes(free)} is free.`,
    `${addMemory(host.system, enough)}, or lower \`nodes\`: ${Math.floor(free / MEMORY_PER_NODE)} would fit.`,
  ];
}

function disk(demand: Demand, { system, dataFolder }: EngineHost, { freeDisk }: KernelFacts): Shortfall | undefined {
  const needed = diskNeeded(demand);
  if (freeDisk === undefined || freeDisk >= needed) return undefined;
  const message = `The engine has ${formatBytes(freeDisk)} free in ${dataFolder}, and the lab needs ${formatBytes(needed)}.`;
  return ["disk.full", message, addDisk(system)];
}

function cgroups({ runsKubelet }: Demand, { system }: EngineHost, { cgroups }: KernelFacts): Shortfall | undefined {
  if (!cgroups) return undefined;
  const missing = runsKubelet ? KUBELET_CONTROLLERS.filter((name) => !cgroups.controllers.includes(name)) : [];
  const fix = repairCgroups(system, missing);
  if (missing.length > 0)
    return ["local.cgroups", `The engine's kernel lacks cgroup controllers for kubelet: ${missing.join(", ")}.`, fix];
  // Only the machine itself may make a hierarchy.
  if (cgroups.version === 1 && !cgroups.controllers.includes("name=systemd"))
    return ["local.cgroups", "The engine's kernel has cgroup v1 with no hierarchy for the guests' systemd.", fix];
  return undefined;
}

function inotify({ starting, running }: Demand, { system }: EngineHost, facts: KernelFacts): Shortfall | undefined {
  const needed = (starting + running) * INOTIFY_PER_NODE[facts.cgroups?.version ?? 1] + INOTIFY_OF_MACHINE;
  if (facts.inotifyInstances === undefined || facts.inotifyInstances >= needed) return undefined;
  const others = running > 0 ? `With the ${running} that run already, ` : "";
  return [
    "local.inotify",
    `${others}${guests(starting + running)} about ${needed} inotify instances, and the engine's kernel allows ${facts.inotifyInstances}.`,
    raiseInotify(system, Math.max(1024, 2 ** Math.ceil(Math.log2(needed)))),
  ];
}

function bridgeNetfilter(_: Demand, { system }: EngineHost, facts: KernelFacts): Shortfall | undefined {
  if (facts.bridgeNetfilter !== false) return undefined;
  const message = "The engine's kernel has not loaded br_netfilter, without which pods cannot reach Services.";
  return ["local.kernel-module", message, loadModule(system, "br_netfilter")];
}

function vxlan(_: Demand, _host: EngineHost, facts: KernelFacts): Shortfall | undefined {
  if (facts.vxlan !== false) return undefined;
  const fix = "Install it. On Ubuntu: `sudo apt-get install linux-modules-extra-$(uname -r)`.";
  return ["local.kernel-module", "The engine's kernel has no vxlan module, which joins the guests.", fix];
}

function guests(count: number): string {
  return count === 1 ? "1 guest needs" : `${count} guests need`;
}
