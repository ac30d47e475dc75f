import { cloneDeep, mergeWith } from "es-toolkit/object";
import type { Settings } from "../../contracts/description.js";
import { refusal } from "../../contracts/error.js";
import { filePath } from "../../spec/fields.js";
import { valueAt } from "../../spec/paths.js";
import { isSecretReference } from "../../spec/secrets.js";
import type { DistroEntry } from "../distro.js";
import { isAddonFile } from "./addon-files.js";
import { checkSettings } from "./check-settings.js";
import { clusterDomain, finishPlan, hubPulls, obstacleOnceInstalled } from "./plan.js";
import { pluginOf, portTable } from "./ports.js";
import { dockerSeries, RELEASES } from "./versions.js";

const options = {
  adopt: filePath.optional().describe("The cluster.rkestate of a running cluster, which the first `up` takes over."),
};

export const rke: DistroEntry<typeof options> = {
  kind: "rke",
  load: () => import("./index.js"),
  loadCauses: () => import("./causes.js"),
  loadImporter: () => import("./import/index.js"),
  loadExporter: () => import("./export.js"),
  kubernetes: {
    defaultVersion: "1.30",
    releases: RELEASES,
    options,
    finishPlan,
    obstacleOnceInstalled,
    hubPulls,
    dockerSeries,
    byHand: true,
    tolerant: true,
    renamesNodes: true,
    rancher: { lastLine: 11 },
    onArchitecture: (_cluster, architecture) =>
      architecture === "arm64"
        ? { warning: "RKE on Arm is experimental, and needs the flannel network plugin. RKE2 supports Arm." }
        : undefined,
    needs: ["etcd", "controlplane", "worker"],
    smallestNode: { cpus: 1, memoryMiB: 1024, diskGiB: 8 },
    ports: portTable,
    services: {
      brings: (service, settings) =>
        (service === "metrics" && valueAt(settings, ["monitoring", "provider"]) !== "none") ||
        (service === "networkPolicy" && pluginOf(settings) !== "flannel"),
      withoutMetrics: (settings) => ({ ...settings, monitoring: { provider: "none" } }),
      hostImage: ({ cluster }) => valueAt(cluster.settings, ["system_images", "kubernetes"]) as string | undefined,
    },
    clusterDomain,
    checkSettings,
    mergeSettings,
    resolvePaths,
  },
};

/** The user's add-ons and mounts come on top of the supplied ones, which the cluster cannot do without. */
function mergeSettings(supplied: Settings, own: Settings): Settings {
  return mergeWith(cloneDeep(supplied), own, (base: unknown, over: unknown, key) => {
    if (key === "addons" && typeof base === "string" && typeof over === "string") {
      return `${base.trimEnd()}\n---\n${over.replace(/^---\n/, "")}`;
    }
    if (key === "addons" && base && isSecretReference(over)) {
      const message = "cluster.settings.addons cannot be a secret on this target, which adds manifests of its own.";
      throw refusal("lab.invalid", message, "Name the file in cluster.settings.addons_include.");
    }
    if (!Array.isArray(over)) return over === null ? base : undefined;
    return key === "extra_binds" && Array.isArray(base)
      ? [...new Set<unknown>([base, over].flat())]
      : (over as unknown[]);
  });
}

function resolvePaths(settings: Settings, resolve: (path: string) => string): Settings {
  if (!Array.isArray(settings.addons_include)) return settings;
  return {
    ...settings,
    addons_include: settings.addons_include.map((entry: unknown) => (isAddonFile(entry) ? resolve(entry) : entry)),
  };
}
