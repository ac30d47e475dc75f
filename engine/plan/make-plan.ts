import { planAddons } from "../addons/plan/index.js";
import { planRancher } from "../addons/plan/rancher.js";
import type { Catalogue, Release } from "../contracts/description.js";
import { ingressPortsOf, type ClusterPlan, type GatesPlan, type Plan } from "../contracts/plan.js";
import { planProvisioning } from "../provisioning/plan.js";
import { planServices, settingsForServices } from "../services/plan.js";
import type { Draft } from "../spec/draft.js";
import type { Findings } from "../spec/findings.js";
import { toSeconds } from "../spec/units.js";
import { checkByHand, checkDistro, chooseSystem } from "./fit.js";
import { checkImageCache } from "./hub-pulls.js";
import type { Lock } from "./lock.js";
import { planNetwork } from "./network.js";
import { ingressRoleOf, planNodes } from "./nodes.js";
import { planPorts } from "./ports.js";
import { planProxy, withDirectHosts } from "./proxy.js";
import { checkUpstreams, upstreamsOf } from "./upstream.js";
import { chooseDocker, chooseKubernetes } from "./versions.js";

const DEFAULT_USER = "lab";
const DEFAULT_GATE_SECONDS = 300;
const BUSYBOX = "1.37";

export interface Planned {
  plan: Plan;
  /** What would keep this plan's versions and addresses. */
  lock: Lock;
}

/** Always returns, so that every mistake is found. The result means nothing unless `findings` holds none. */
export function makePlan(draft: Draft, catalogue: Catalogue, lock: Lock | undefined, findings: Findings): Planned {
  const system = chooseSystem(draft, catalogue, findings);
  checkDistro(draft, catalogue, findings);
  const network = planNetwork(draft, findings);
  checkByHand(draft, catalogue, findings);
  const { nodes, addresses } = planNodes(draft, network, lock, findings);
  const kubernetes = chooseKubernetes(draft, lock, findings);
  const kubernetesVersion = kubernetes?.release.version;
  const docker = chooseDocker(
    { draft, system, kubernetesVersion, defaultVersion: catalogue.defaults.docker, lock },
    findings,
  );
  const cluster = planCluster(draft, kubernetes?.release, { nodes, network }, findings);
  const proxy = planProxy(draft, { nodes, network, cluster });
  const hostNeeds = draft.distro.kubernetes?.hostNeeds;
  const upstream = upstreamsOf(draft);
  const plan: Plan = {
    name: draft.name,
    target: { kind: draft.target.kind, ...draft.targetSettings },
    os: system.name,
    user: draft.user ?? DEFAULT_USER,
    nodes,
    network,
    ports: planPorts(draft, cluster.settings),
    cluster,
    ...(hostNeeds && { hostNeeds }),
    ...(docker && { docker: docker.exact }),
    gates: planGates(draft),
    ...(draft.preflight?.skip && { preflight: { skip: draft.preflight.skip } }),
    ...(proxy && { proxy }),
    ...(draft.registry && { registry: draft.registry }),
    ...(draft.imageCache !== undefined && { imageCache: draft.imageCache === true ? {} : draft.imageCache }),
    mirrors: draft.mirrors ?? {},
    ...(upstream.length > 0 && { upstream }),
    warnings: findings.warnings,
  };
  Object.assign(plan, planServices(draft, plan, findings), planProvisioning(draft, plan, findings));
  checkUpstreams(draft, plan, findings);
  checkImageCache(draft, findings);
  const { rancher, entry } = planRancher(draft, plan, lock, findings) ?? {};
  const addons = planAddons(draft, plan, rancher, findings);
  if (addons) plan.addons = addons;
  if (rancher) plan.proxy &&= withDirectHosts(plan, [rancher.hostname]).proxy;
  return {
    plan: draft.distro.kubernetes?.finishPlan?.(plan, findings) ?? plan,
    lock: {
      version: 1,
      ...(kubernetes && { kubernetes: kubernetes.entry }),
      ...(docker && { docker }),
      ...(entry && { rancher: entry }),
      ...(addresses && { addresses }),
    },
  };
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
  const options = kubernetes.options && { options: draft.cluster.options };
  if (!release) return { kind, settings: own, ...options };
  const supplied = draft.target.images?.distros[kind]?.settings({
    name: draft.name,
    version: release.version,
    gateway: network.gateway ?? "",
    dns: network.dns,
    ingressRole: ingressRoleOf(nodes),
    ingressPorts: ingressPortsOf({ ports: kubernetes.ports(own) }),
  });
  const settings = settingsForServices(draft, supplied ? kubernetes.mergeSettings(supplied, own) : own);
  return {
    kind,
    version: release.version,
    release: release.name,
    ...(draft.cluster.byHand && { byHand: true }),
    ...(release.kubernetes && { kubernetes: release.kubernetes }),
    settings,
    ...options,
  };
}

function planGates({ gates, target, distro, registry }: Draft): GatesPlan {
  const supplied = target.images?.distros[distro.kind]?.probeImage;
  const { busybox = BUSYBOX, seconds = DEFAULT_GATE_SECONDS } = distro.kubernetes?.gates ?? {};
  return {
    image: gates?.image ?? supplied ?? `${registry?.url ?? "docker.io"}/library/busybox:${busybox}`,
    timeoutSeconds: toSeconds(gates?.timeout ?? seconds),
    ...(gates?.timeout !== undefined && { hardTimeout: true }),
    run: gates?.run ?? "always",
    skip: gates?.skip ?? [],
  };
}
