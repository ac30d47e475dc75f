import { sumBy } from "es-toolkit";
import { clusterNodes } from "../../contracts/plan.js";
import { lowered } from "../../plan/sizes.js";
import type { DistroEntry } from "../distro.js";
import { checkSettings } from "./check-settings.js";
import { options, optionsOf, type Options } from "./options.js";
import { finishPlan, obstacleBetween } from "./plan.js";
import { portTable } from "./ports.js";
import { isServer } from "./roles.js";
import { choicesAt, clusterDomain, mergeSettings, pluginsOf } from "./settings.js";
import { releaseNamed, RELEASES } from "./versions.js";

const METRICS = "rke2-metrics-server";
// The images take about 5 GiB, packed and unpacked.
const SERVER = { cpus: 2, memoryMiB: 4096, diskGiB: 15 };
const AGENT = { cpus: 1, memoryMiB: 2048, diskGiB: 15 };
const USUAL = { cpus: 2, memoryMiB: 4096, diskGiB: 40 };

export const rke2: DistroEntry<typeof options.shape> = {
  kind: "rke2",
  load: () => import("./index.js"),
  loadCauses: () => import("./causes.js"),
  loadImporter: () => import("./import.js"),
  kubernetes: {
    defaultVersion: "1.35",
    releases: RELEASES,
    releaseNamed,
    options: options.shape,
    rancher: {},
    onArchitecture: ({ options }, architecture) =>
      (options?.architecture ?? "amd64") === architecture
        ? undefined
        : { path: "cluster.architecture", fix: `Set cluster.architecture: ${architecture}.` },
    hostNeeds: ["tar"],
    // About ten on a node, and five more on a server. The archives hold them all.
    hubPulls: (plan) =>
      optionsOf(plan).images === "pull" ? sumBy(clusterNodes(plan), (node) => (isServer(node) ? 15 : 10)) : 0,
    // The network plugin and ingress are installed by jobs that start only once the nodes have joined.
    gates: { seconds: 600 },
    needs: ["etcd", "controlplane", "worker"],
    smallestNode: AGENT,
    sizesFor: (roles, { minimum }: Options) => ({
      least: lowered(isServer({ roles }) ? SERVER : AGENT, minimum),
      usual: USUAL,
    }),
    ports: portTable,
    services: {
      brings: (service, settings) =>
        ({
          storage: false,
          metrics: !choicesAt(settings, "disable").includes(METRICS),
          networkPolicy: pluginsOf(settings).at(-1) !== "flannel",
          loadBalancer: Boolean(settings["enable-servicelb"]),
        })[service],
      withoutMetrics: (settings) => ({ ...settings, disable: [...choicesAt(settings, "disable"), METRICS] }),
    },
    clusterDomain,
    checkSettings,
    mergeSettings,
    resolvePaths: (settings) => settings,
    finishPlan,
    obstacleBetween,
  },
};
