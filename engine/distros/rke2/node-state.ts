// What a node has of our cluster. It is kept there, so that a killed run is carried on without any state of ours.
import { z } from "zod";
import { LabError } from "../../contracts/error.js";
import type { Context } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import type { Plan } from "../../contracts/plan.js";
import { runScript } from "../../host/commands.js";
import { architectureOf } from "./options.js";
import { DATA, HOME, OWNER_FILE, PROGRAM, RECORD, WRITTEN } from "./paths.js";

/** A stored format. */
const recordSchema = z.object({
  format: z.literal(1),
  /** The cluster's. */
  id: z.string(),
  /** The `artifactsKey` of what is unpacked. */
  staged: z.string().optional(),
  /** Through which address it joins, and the start of a token that names the CA. Absent on the founder. */
  join: z.object({ address: z.string(), caHash: z.string() }).optional(),
  stage: z.enum(["new", "starting", "joined"]),
  /** A digest of what it last came up with. */
  applied: z.string().optional(),
});

export type NodeRecord = z.output<typeof recordSchema>;

export interface NodeState {
  record?: NodeRecord;
  hasProgram: boolean;
  hasData: boolean;
  /** It is a server that has deployed that chart. */
  hasNginx: boolean;
  /** The files that have changed since we wrote them. */
  edited: string[];
  machine: string;
  selinux: boolean;
  cgroupV1: boolean;
}

const MACHINES: Record<string, string | undefined> = { x86_64: "amd64", aarch64: "arm64" };
const ASK = `
echo "$(cat ${RECORD} 2>/dev/null)"
echo $([ -x ${PROGRAM} ] && echo program; [ -d ${DATA}/agent ] && echo data; grep -qsx "kind: HelmChart" ${DATA}/server/manifests/rke2-ingress-nginx.yaml && echo nginx)
echo $(sha256sum --check --quiet ${WRITTEN} 2>/dev/null | cut -d: -f1)
uname -m
echo "$(systemd-detect-virt -cq || getenforce 2>/dev/null)"
stat -fc %T /sys/fs/cgroup`;

export async function readNodeState(host: Host, { signal }: Context): Promise<NodeState> {
  const [record, has = "", edited, machine = "", selinux, cgroups] = (await runScript(host, ASK, [], { signal })).split(
    "\n",
  );
  return {
    record: record ? recordSchema.parse(JSON.parse(record)) : undefined,
    hasProgram: has.includes("program"),
    hasData: has.includes("data"),
    hasNginx: has.includes("nginx"),
    edited: edited?.match(/\S+/g) ?? [],
    machine,
    selinux: selinux === "Enforcing",
    cgroupV1: cgroups !== "cgroup2fs",
  };
}

export function saveRecord(host: Host, record: NodeRecord, { signal }: Context): Promise<void> {
  return host.writeFile(RECORD, JSON.stringify(record), { signal, mode: 0o600 });
}

export async function claim(host: Host, id: string, { signal }: Context): Promise<void> {
  await runScript(host, `mkdir -p ${HOME} && chmod 700 ${HOME} && echo "$1" >${OWNER_FILE}`, [id], { signal });
}

export function requireArchitecture(plan: Plan, node: string, { machine }: NodeState): void {
  const found = MACHINES[machine];
  if (found === architectureOf(plan)) return;
  throw new LabError({
    category: "preflight",
    code: "rke2.architecture",
    subject: node,
    message: `${node} is an ${machine} machine, and the lab's RKE2 is for ${architectureOf(plan)}.`,
    fix: found ? `If all nodes are, set \`cluster.architecture: ${found}\`.` : "Use x86-64 or 64-bit Arm machines.",
  });
}
