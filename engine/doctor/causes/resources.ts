import { median } from "es-toolkit";
import type { Cause, Finding } from "../cause.js";
import type { SeenNode } from "../evidence/seen.js";
import { NO_ETCD_MEMBER, NO_KUBELET, NO_NODE } from "./effects.js";
import { shortagesOf } from "./slowness.js";

const X86_64_V2 = ["cx16", "lahf_lm", "popcnt", "pni", "ssse3", "sse4_1", "sse4_2"];
const ILLEGAL_INSTRUCTION = /illegal instruction|does not support x86-64-v2/i;
const KILLED_BY_SIGILL = 132;
// The kernel keeps some of a machine's memory to itself.
const USABLE_MEMORY = 0.85;
const GIB = 2 ** 30;
// kubelet starts to evict pods at these shares, unless it is told otherwise.
const EVICTION = { bytes: 0.15, inodes: 0.05 };
const SYNC_MILLISECONDS = { warning: 10, fault: 250 };

export const missingFlags: Cause = {
  id: "cpu.missing-flags",
  area: "resources",
  title: "The CPU lacks instructions that images need",
  explanation:
    "Ingress controllers and network plugins are built for x86-64-v2, which includes SSE4.2. An old CPU, or a hypervisor that masks its features, makes them die of `illegal instruction`. The signal may kill only a child process, so the log counts as well as the exit code.",
  hint: "Read the first line of the crashing pod's log. What could make a program unable to run at all?",
  proof: "recording",
  leadsTo: { here: ["pod.crash-loop"], anywhere: ["ingress.response", "ingress.url"] },
  find: (seen) =>
    seen.nodes.flatMap((node): Finding[] => {
      const [machine, , flags] = node.lines("cpu");
      const has = flags?.split(/\s+/);
      const missing = X86_64_V2.filter((flag) => machine === "x86_64" && has && !has.includes(flag));
      const deaths = (seen.clusterIfSeen?.pods ?? []).flatMap((pod) => {
        const line = pod.log?.split("\n").find((line) => ILLEGAL_INSTRUCTION.test(line));
        const died = pod.node === node.name && !pod.ready && (line ?? pod.exitCode === KILLED_BY_SIGILL);
        return died ? [`${pod.namespace}/${pod.name}: ${line ?? "killed by SIGILL"}`] : [];
      });
      if (missing.length + deaths.length === 0) return [];
      const problem = `the CPU lacks ${missing.join(", ") || "an instruction that an image uses"}`;
      const fix =
        "Raise the EVC mode or the virtual CPU type of NODES, or move to a newer host, then power the VM off and on.";
      return [{ nodes: [node.name], problem, evidence: [...node.quote("cpu", /^flags/), ...deaths], fix }];
    }),
};

export const tooSmall: Cause = {
  id: "machine.too-small",
  area: "resources",
  title: "A machine is too small",
  explanation:
    "It has fewer CPUs or less memory than the distro needs. The control plane then starts slowly or is killed, and the installer only reports a timeout.",
  hint: "How much memory does each node have?",
  proof: "recording",
  leadsTo: NO_NODE,
  find: ({ nodes, lab }) =>
    nodes.flatMap((node): Finding[] => {
      const least = node.plan.smallest ?? lab.smallestNode;
      const cpus = Number(node.lines("cpu")[1]);
      const memoryMiB = Math.round(Number(/\d+/.exec(node.said("memory"))?.[0]) / 1024);
      if (!least || !(cpus < least.cpus || memoryMiB < least.memoryMiB * USABLE_MEMORY)) return [];
      const evidence = [`${node.name} has ${cpus} CPUs and ${memoryMiB} MiB`];
      const fix = `Give NODES at least ${least.cpus} CPUs and ${least.memoryMiB} MiB${node.plan.smallest ? ", or lower `cluster.minimum` on purpose" : ""}.`;
      return [{ nodes: [node.name], problem: "the machine is too small", evidence, fix }];
    }),
};

export const readOnlyDisk: Cause = {
  id: "disk.read-only",
  area: "resources",
  title: "A data folder is read-only",
  explanation:
    "The folder of Docker, kubelet or etcd cannot be written. Linux remounts a file system read-only after an I/O error, as when a datastore was away.",
  hint: "Can each node still write where it keeps its data?",
  hopelessIn: "install",
  leadsTo: NO_NODE,
  find: ({ nodes }) =>
    nodes.flatMap((node) =>
      disksOf(node)
        .filter(({ writable }) => !writable)
        .map(({ folder }) => ({
          nodes: [node.name],
          problem: `${folder} is read-only`,
          evidence: node.quote("disks", / ro$/),
          fix: "On NODES, read `dmesg` for I/O errors, then check the file system and mount it for writing.",
        })),
    ),
};

export const fullDisk: Cause = {
  id: "disk.full",
  area: "resources",
  title: "A disk is full",
  explanation:
    "The file system under Docker, kubelet or etcd has less than 1 GiB or 1% of its inodes left, or kubelet reports DiskPressure. Under 15% it is a warning, since kubelet by default evicts pods from there on.",
  hint: "Is there room for images and logs on every node?",
  leadsTo: { ...NO_KUBELET, anywhere: ["service.crashing", "etcd.no-quorum", "etcd.members", "ingress.response"] },
  find: (seen) =>
    seen.nodes.flatMap((node) => {
      const conditions = seen.clusterIfSeen?.nodes.find(({ name }) => name === node.name)?.conditions ?? [];
      const pressed = conditions.some(({ type, status }) => type === "DiskPressure" && status === "True");
      return disksOf(node).flatMap(({ folder, freeBytes, bytesShare, inodesShare }): Finding | [] => {
        const isLow = bytesShare < EVICTION.bytes || inodesShare < EVICTION.inodes;
        const isFull = freeBytes < GIB || inodesShare < 0.01 || (pressed && isLow);
        if (!isLow && !isFull) return [];
        const left = `${(freeBytes / GIB).toFixed(1)} GiB (${percent(bytesShare)}) and ${percent(inodesShare)} of its inodes`;
        const fix = "Free space on NODES, for example with `docker system prune`, or grow the disk.";
        const problem = `the disk is ${isFull ? "full" : "nearly full"}`;
        return {
          nodes: [node.name],
          problem,
          evidence: [`${node.name}: ${folder} has ${left} left`],
          fix,
          warning: !isFull,
        };
      });
    }),
};

export const slowDisk: Cause = {
  id: "disk.slow",
  area: "resources",
  title: "The disk under etcd is too slow",
  explanation:
    "etcd syncs every write, and wants that to take under 10 ms. A longer median is a warning. From 250 ms on, heartbeats are late, leaders change and the API times out.",
  hint: "etcd waits for the disk on every write. What does its log say about that?",
  proof: "recording",
  leadsTo: NO_ETCD_MEMBER,
  find: (seen) =>
    seen.nodes.flatMap((node): Finding[] => {
      const times = node.see("the speed of its disk", ({ syncMilliseconds }) => syncMilliseconds);
      const usual = median(times);
      if (usual <= SYNC_MILLISECONDS.warning) return [];
      const finding = {
        nodes: [node.name],
        problem: "the disk under etcd is slow",
        evidence: [
          `${node.name}: ${times.length} synced writes took ${usual} ms each`,
          ...node.quote("log etcd", /slow fdatasync/),
        ],
        fix: "Move NODES to a faster or less busy datastore, and delete old snapshots of the VM.",
      };
      // The time includes the wait for a CPU.
      return [{ ...finding, warning: usual < SYNC_MILLISECONDS.fault || shortagesOf(node).length > 0 }];
    }),
};

interface Disk {
  folder: string;
  freeBytes: number;
  bytesShare: number;
  /** 1 where the file system does not count inodes. */
  inodesShare: number;
  writable: boolean;
}

function disksOf(node: SeenNode): Disk[] {
  return node.lines("disks").map((line) => {
    const [folder = "", ...fields] = line.split(" ");
    const [blockSize = 0, blocks = 0, free = 0, inodes = 0, freeInodes = 0] = fields.map(Number);
    const shares = { bytesShare: free / blocks, inodesShare: inodes ? freeInodes / inodes : 1 };
    return { folder, freeBytes: free * blockSize, ...shares, writable: fields.at(-1) === "rw" };
  });
}

function percent(share: number): string {
  return `${Math.floor(share * 100)}%`;
}
