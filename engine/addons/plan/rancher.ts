import { compare } from "compare-versions";
import type { RancherPlan } from "../../contracts/addons.js";
import { type NodePlan, nodesIn, type Plan } from "../../contracts/plan.js";
import type { Draft } from "../../spec/draft.js";
import type { Findings } from "../../spec/findings.js";
import { isAddress } from "../../spec/ipv4.js";
import { offerChoices } from "../../spec/suggest.js";
import type { Lock, LockEntry } from "../../plan/lock.js";
import { rancherCharts } from "./rancher-charts.js";
import { chooseRancher } from "./rancher-versions.js";

const COMFORTABLE_MIB = 6144;
/** Values that have a key of their own. */
const OWNED = { hostname: "hostname", bootstrapPassword: "password" };

type Spec = NonNullable<Draft["rancher"]>;
type Refuse = (key: string[], message: string, fix: string) => undefined;

/** Undefined if the lab has none, or if it has been refused. */
export function planRancher(
  draft: Draft,
  plan: Plan,
  lock: Lock | undefined,
  findings: Findings,
): { rancher: RancherPlan; entry: LockEntry } | undefined {
  const spec = draft.rancher;
  if (!spec) return undefined;
  const refuse: Refuse = (key, message, fix) =>
    void findings.refuse(
      { path: ["rancher", ...key], message, fix },
      "cluster.kind",
      "rancher.install",
      "nodes.roles",
      "nodes.name",
    );
  const { kind, version: kubernetes } = plan.cluster;
  const isContainer = spec.install === "docker";
  if (!draft.distro.kubernetes?.rancher && !(isContainer && kind === "none")) {
    const other = kind === "none" ? ", or set `rancher: {install: docker}`" : "";
    return refuse([], `Rancher cannot be installed in a cluster of kind ${kind}.`, `Use rke2 or rke${other}.`);
  }
  const front = isContainer ? containerNode(draft, plan, spec, refuse) : ingressNode(plan, spec, refuse);
  if (!front || (!isContainer && !kubernetes)) return undefined;
  const entry = chooseRancher(draft, isContainer ? undefined : kubernetes, lock, findings);
  if (!entry) return undefined;

  const { onLoopback } = draft.target;
  const cramped = (isContainer ? [front] : nodesIn(plan, "worker")).find(
    ({ size }) => size.memoryMiB < COMFORTABLE_MIB,
  );
  if (cramped && ["joined", "found"].includes(draft.target.network.kind))
    findings.warn(`Rancher wants about 6GiB on each node that it runs on, and ${cramped.name} has less.`);
  if (isContainer && onLoopback) {
    findings.warn(
      "Rancher's container runs a kubelet, which sets kernel.panic and vm.overcommit_memory on this machine until it is rebooted.",
    );
  }
  // Browsers take a name under `localhost` for 127.0.0.1. With dashes, no part of a name is mistaken for the address.
  const usual = isContainer ? front.address : `rancher.${front.address.replaceAll(".", "-")}.sslip.io`;
  const isPublished = onLoopback && (!isContainer || kind === "none");
  const found = {
    version: entry.exact,
    hostname: spec.hostname ?? (isPublished ? `rancher.${plan.name}.localhost` : usual),
  };
  const where = isContainer ? { node: front.name, charts: [] } : { charts: rancherCharts(plan, spec, found) };
  return { rancher: { ...found, ...(spec.password && { password: spec.password }), ...where }, entry };
}

function ingressNode(plan: Plan, spec: Spec, refuse: Refuse): NodePlan | undefined {
  if (spec.runsOn)
    refuse(["runsOn"], "Only the container has a node of its own.", "Remove it, or add `install: docker`.");
  if (spec.hostname && isAddress(spec.hostname)) {
    refuse(
      ["hostname"],
      "An Ingress takes a name, and no address.",
      `Use rancher.${spec.hostname.replaceAll(".", "-")}.sslip.io, or a name of your own.`,
    );
  }
  for (const [value, key] of Object.entries(OWNED).filter(([value]) => spec.values?.[value] !== undefined)) {
    refuse(["values", value], `Labwright sets the chart's ${value}.`, `Use rancher.${key}.`);
  }
  return nodesIn(plan, "ingress")[0];
}

/** It takes ports 80 and 443, and runs a cluster of its own inside. */
function containerNode({ docker }: Draft, { nodes, cluster }: Plan, spec: Spec, refuse: Refuse): NodePlan | undefined {
  for (const key of (["repository", "values", "certManager"] as const).filter((key) => spec[key])) {
    refuse([key], `The container has no chart, and so no ${key}.`, "Remove it.");
  }
  if (docker === "none") return refuse(["install"], "The container needs Docker.", "Remove `docker: none`.");
  const spares = nodes.filter(({ roles }) => cluster.kind === "none" || roles.length === 0).map(({ name }) => name);
  const name = spec.runsOn ?? spares[0];
  if (spares.length === 0) {
    return refuse(
      ["install"],
      "The container needs a node that is not in the cluster.",
      "Add a node with `roles: []`, or use `cluster: none`.",
    );
  }
  if (name && !spares.includes(name))
    return refuse(["runsOn"], `${name} is no spare node of the lab.`, offerChoices(name, spares));
  return nodes.find((node) => node.name === name);
}

/** Rancher migrates its data only forwards. As a phrase that follows "cannot". */
export function rancherObstacle({ addons: old }: Plan, { addons: next }: Plan): string | undefined {
  const [from, to] = [old?.rancher?.version, next?.rancher?.version];
  const isBack = from && to && compare(to, from, "<");
  return isBack ? `go back from Rancher ${from} to ${to}` : undefined;
}
