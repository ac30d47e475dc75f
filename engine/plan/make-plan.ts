import type { Catalogue, Release, SystemDescription } from "../contracts/description.js";
import type { ClusterPlan, GatesPlan, Plan } from "../contracts/plan.js";
import type { Draft } from "../spec/draft.js";
import type { Findings } from "../spec/findings.js";
import { listOf } from "../spec/suggest.js";
import { toSeconds } from "../spec/units.js";
import type { Lock } from "./lock.js";
import { planNetwork } from "./network.js";
import { ingressRoleOf, planNodes } from "./nodes.js";
import { planPorts } from "./ports.js";
import { planProxy } from "./proxy.js";
import { chooseDocker, chooseKubernetes } from "./versions.js";

const DEFAULT_USER = "lab";
const DEFAULT_GATE_SECONDS = 300;
const PROBE_IMAGE = "library/busybox:1.37";

export interface Planned {
  plan: Plan;
  /** What would keep this plan's versions. */
  lock: Lock;
}

/** Always returns, so that every mistake is found. The result means nothing unless `findings` holds none. */
export function makePlan(draft: Draft, catalogue: Catalogue, lock: Lock | undefined, findings: Findings): Planned {
  const system = chooseSystem(draft, catalogue, findings);
  checkDistro(draft, findings);
  const network = planNetwork(draft, findings);
  const nodes = planNodes(draft, network, findings);
  const kubernetes = chooseKubernetes(draft, lock, findings);
  const kubernetesVersion = kubernetes?.release.version;
  const docker = chooseDocker(
    { draft, system, kubernetesVersion, defaultVersion: catalogue.defaults.docker, lock },
    findings,
  );
  const cluster = planCluster(draft, kubernetes?.release, { nodes, network }, findings);
  const proxy = planProxy(draft, { nodes, network, cluster });
  const plan: Plan = {
    name: draft.name,
    target: { kind: draft.target.kind, ...draft.targetSettings },
    os: system.name,
    user: draft.user ?? DEFAULT_USER,
    nodes,
    network,
    ports: planPorts(draft, cluster.settings),
    cluster,
    ...(docker && { docker: docker.exact }),
    gates: planGates(draft),
    ...(draft.preflight?.skip && { preflight: { skip: draft.preflight.skip } }),
    ...(proxy && { proxy }),
    ...(draft.registry && { registry: draft.registry }),
    mirrors: draft.mirrors ?? {},
    warnings: findings.warnings,
  };
  return { plan, lock: { version: 1, ...(kubernetes && { kubernetes: kubernetes.entry }), ...(docker && { docker }) } };
}

function chooseSystem({ os, target }: Draft, catalogue: Catalogue, findings: Findings): SystemDescription {
  const name = os ?? target.defaultOs;
  if (target.images && !target.images.systems.includes(name)) {
    const fix = `Use ${listOf(target.images.systems, "or")}, or another target.`;
    findings.refuse(
      { path: ["os"], message: `The ${target.kind} target has no image of ${name}.`, fix },
      "target.kind",
    );
    findings.markBroken(["os"]);
  }
  const system = catalogue.systems.find((candidate) => candidate.name === name);
  if (!system) throw new Error(`The catalogue has no description of ${name}.`);
  return system;
}

function checkDistro({ target, distro }: Draft, findings: Findings): void {
  if (!distro.kubernetes || !target.images || distro.kind in target.images.distros) return;
  const message = `The ${target.kind} target has no images for ${distro.kind}.`;
  const fix = `Use ${listOf(Object.keys(target.images.distros), "or")}, or another target.`;
  findings.refuse({ path: ["cluster", "kind"], message, fix }, "target.kind");
  findings.markBroken(["cluster"]);
}

function planCluster(
  draft: Draft,
  release: Release | undefined,
  { nodes, network }: Pick<Plan, "nodes" | "network">,
  findings: Findings,
): ClusterPlan {
  const { kind, kubernetes } = draft.distro;
  const own = draft.cluster.settings;
  if (!kubernetes) {
    const refuse = (key: string): void =>
      findings.refuse({
        path: ["cluster", key],
        message: `A cluster of kind ${kind} has no ${key}.`,
        fix: "Remove it.",
      });
    if (draft.cluster.version) refuse("version");
    if (Object.keys(own).length > 0) refuse("settings");
    return { kind, settings: {} };
  }
  for (const finding of kubernetes.checkSettings(own, release?.version)) {
    findings.refuse({ ...finding, path: ["cluster", "settings", ...finding.path], atKey: true }, "cluster.kind");
  }
  if (!release) return { kind, settings: own };
  const supplied = draft.target.images?.distros[kind]?.settings({
    name: draft.name,
    version: release.version,
    gateway: network.gateway ?? "",
    dns: network.dns,
    ingressRole: ingressRoleOf(nodes),
  });
  const settings = supplied ? kubernetes.mergeSettings(supplied, own) : own;
  return { kind, version: release.version, release: release.name, settings };
}

function planGates({ gates, target, distro, registry }: Draft): GatesPlan {
  const supplied = target.images?.distros[distro.kind]?.probeImage;
  return {
    image: gates?.image ?? supplied ?? `${registry?.url ?? "docker.io"}/${PROBE_IMAGE}`,
    timeoutSeconds: toSeconds(gates?.timeout ?? DEFAULT_GATE_SECONDS),
    run: gates?.run ?? "always",
    skip: gates?.skip ?? [],
  };
}
