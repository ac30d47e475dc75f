import type { Role } from "../../contracts/plan.js";
import { lowered } from "../../plan/sizes.js";
import type { DistroEntry } from "../distro.js";
import { OPENSHIFT_RANGES } from "../openshift/ranges.js";
import { checkSettings } from "./check-settings.js";
import { type Options, options } from "./options.js";
import { finishPlan, obstacleBetween } from "./plan.js";
import { portTable } from "./ports.js";

// The playbooks ask for 40 GB and 15 GB free under /var, and the system takes some of the disk.
const MASTER = { least: { cpus: 4, memoryMiB: 16384, diskGiB: 50 }, usual: { cpus: 4, memoryMiB: 16384, diskGiB: 80 } };
const NODE = { least: { cpus: 1, memoryMiB: 8192, diskGiB: 25 }, usual: { cpus: 2, memoryMiB: 8192, diskGiB: 60 } };

export const okd3: DistroEntry<typeof options.shape> = {
  kind: "okd3",
  load: () => import("./index.js"),
  loadCauses: () => import("./causes/index.js"),
  loadImporter: () => import("./import/index.js"),
  loadExporter: () => import("./export.js"),
  kubernetes: {
    product: "OKD",
    defaultVersion: "3.11",
    releases: [{ version: "3.11.0", name: "v3.11", kubernetes: "1.11" }],
    options: options.shape,
    systems: ["centos-7"],
    onArchitecture: (_cluster, architecture) =>
      architecture === "amd64"
        ? undefined
        : { path: "cluster.kind", but: "OKD 3.11 is built for x86-64", fix: "Use rke2, or another machine." },
    // The router and the registry are in `default`.
    ownNamespaces: { names: /^(openshift-.*|default)$/ },
    hostNeeds: ["full-hostname", "selinux", "network-manager"],
    // Docker 1.13 cannot read the OCI manifests of later ones.
    gates: { busybox: "1.33.1", seconds: 600 },
    dockerSeries: () => ["1.13"],
    needs: ["etcd", "controlplane"],
    defaultRanges: OPENSHIFT_RANGES,
    defaultRoles,
    smallestNode: NODE.least,
    sizesFor(roles, { minimum }: Options) {
      const { least, usual } = roles.includes("controlplane") ? MASTER : NODE;
      return { least: lowered(least, minimum), usual };
    },
    ports: portTable,
    clusterDomain: () => "cluster.local",
    checkSettings,
    mergeSettings: (supplied, own) => ({ ...supplied, ...own }),
    resolvePaths: (settings) => settings,
    finishPlan,
    obstacleBetween,
  },
};

/** Master, infra, then compute nodes. In a smaller lab the master takes on what is left. */
function defaultRoles(place: number, count: number): Role[] {
  if (place > 0) return place === 1 && count > 2 ? ["infra"] : ["worker"];
  const others: Role[] = ["infra", "worker"];
  return ["etcd", "controlplane", ...others.slice(0, Math.max(3 - count, 0))];
}
