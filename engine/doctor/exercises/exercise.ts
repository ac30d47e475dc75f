import type { Part } from "../../contracts/node-layout.js";
import type { NodeGroup, NodePlan, Plan } from "../../contracts/plan.js";
import type { Distro } from "../../distros/distro.js";
import { quote, runScript } from "../../host/commands.js";
import type { KubernetesApi } from "../../kubernetes/api.js";
import type { Fleet } from "../../lab/lab.js";

export interface Stage {
  fleet: Fleet;
  distro: Distro;
  api: KubernetesApi;
  /** The node that is broken. Any node of the group, where the exercise is about the whole cluster. */
  node: NodePlan;
  signal: AbortSignal;
}

/** A reversible fault that fails a gate. It changes only what belongs to the node, so it is safe in a container. */
export interface Exercise<Memo = unknown> {
  /** Stable. */
  id: string;
  area: "worker" | "etcd" | "control plane" | "overlay" | "dns" | "ingress";
  does: string;
  /** The ID that the doctor gives it. */
  cause: string;
  on: NodeGroup;
  /** It breaks no single node, so none can be chosen. */
  wholeCluster?: boolean;
  /** It shows only in traffic between nodes. */
  needsPeer?: boolean;
  /** What a lab lacks for it, as a phrase that follows "needs". */
  lacks?(plan: Plan): string | undefined;
  /** Reads what `undo` needs, as plain JSON. It is stored before anything is broken. */
  remember?(stage: Stage): Promise<Memo>;
  inject(stage: Stage, memo: Memo): Promise<unknown>;
  /** Succeeds after half an injection, and after a student's own repair. */
  undo(stage: Stage, memo: Memo): Promise<unknown>;
}

export type Actions = Pick<Exercise, "inject" | "undo">;

export function onNode({ fleet, node, signal }: Stage, script: string, ...args: string[]): Promise<string> {
  return runScript(fleet.hosts.get(node.name), script, args, { signal });
}

export function control(stage: Stage, action: "start" | "stop" | "freeze", part: Part): Promise<string> {
  const { layout } = stage.distro.connect;
  const service = layout.servicesOn(stage.node).find((found) => found.part === part);
  if (!service) throw new Error(`${stage.node.name} runs no ${part}.`);
  const script = action === "start" ? layout.start(service.name) : layout.halt?.(action, service.name);
  if (!script) throw new Error(`${service.name} cannot be halted.`);
  return onNode(stage, script);
}

export function halting(action: "stop" | "freeze", part: Part): Actions {
  return { inject: (stage) => control(stage, action, part), undo: (stage) => control(stage, "start", part) };
}

/** Each rule is a table, a chain and a match. What it matches is dropped. */
export function dropping(rulesFor: (stage: Stage) => string[][]): Actions {
  const command = (verb: string, [table = "", ...rule]: string[]): string =>
    quote(["iptables", "-w", "-t", table, verb, ...rule, "-j", "DROP"]);
  const each = (stage: Stage, line: (rule: string[]) => string): Promise<string> =>
    onNode(stage, ["set -e", ...rulesFor(stage).map(line)].join("\n"));
  return {
    inject: (stage) => each(stage, (rule) => command("-I", rule)),
    undo: (stage) => each(stage, (rule) => `while ${command("-D", rule)} 2>/dev/null; do :; done`),
  };
}

/** The iptables match for the row of the port table that has this purpose. */
export function portFor({ fleet }: Stage, purpose: RegExp): string[] {
  const row = fleet.plan.ports.find((found) => purpose.test(found.purpose));
  if (!row) throw new Error(`The lab's port table has no ${purpose.source}.`);
  return row.protocol === "ipip"
    ? ["-p", "4"]
    : ["-p", row.protocol, "--dport", `${row.port}:${row.lastPort ?? row.port}`];
}
