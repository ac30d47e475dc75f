import { toMerged } from "es-toolkit/object";
import { lowered } from "../../plan/sizes.js";
import type { DistroEntry } from "../distro.js";
import { OPENSHIFT_RANGES } from "../openshift/ranges.js";
import { checkSettings } from "./check-settings.js";
import { type Options, options } from "./options.js";
import { ENFORCED, finishPlan, obstacleBetween } from "./plan.js";
import { PORTS } from "./ports.js";
import { releaseNamed, RELEASES } from "./versions.js";

/** What upstream advises where the control plane also runs the workloads. */
const COMPACT = { cpus: 8, memoryMiB: 16384, diskGiB: 120 };

export const okd: DistroEntry<typeof options.shape> = {
  kind: "okd",
  load: () => import("./index.js"),
  loadCauses: () => import("./causes/index.js"),
  kubernetes: {
    product: "OKD",
    defaultVersion: "4.21",
    releases: RELEASES,
    releaseNamed,
    options: options.shape,
    systems: ["scos"],
    bootsMedia: true,
    ownNamespaces: { names: /^openshift-/, many: true },
    // The API servers are still being rolled out for a quarter of an hour after the install.
    gates: { seconds: 1500 },
    // Every node has every role, which `finishPlan` sees to.
    needs: [],
    defaultRanges: OPENSHIFT_RANGES,
    smallestNode: ENFORCED,
    sizesFor: (_roles, { minimum }: Options) => ({ least: lowered(COMPACT, minimum), usual: COMPACT }),
    ports: () => PORTS,
    clusterDomain: () => "cluster.local",
    checkSettings,
    mergeSettings: toMerged,
    resolvePaths: (settings) => settings,
    finishPlan,
    obstacleBetween,
  },
};
