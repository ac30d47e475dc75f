import { warn } from "../../engine/contracts/events.js";
import { namesOf, type Plan } from "../../engine/contracts/plan.js";
import { SERVICES } from "../../engine/contracts/services.js";
import { formatTable } from "../../engine/report/format.js";
import { portRows } from "../../engine/report/ports.js";
import { defineVerb, Verb, type CommonOptions, type Run } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "plan", "show the nodes, ports and versions that the lab file means")
    .option("--request", "print what to ask of a vCenter administrator")
    .perform(async (options: CommonOptions & { request?: boolean }, run: Run) => {
      const { planFromFile } = await import("../../engine/lab/load.js");
      const { hubPullsOf, kubernetesOf } = await import("../../engine/catalogue.js");
      const plan = planFromFile(options.file);
      for (const warning of plan.warnings) warn(run, warning);
      const { HUB_LIMIT } = await import("../../engine/plan/hub-pulls.js");
      const pulls = hubPullsOf(plan);
      if (pulls > HUB_LIMIT)
        warn(
          run,
          `The nodes pull about ${pulls} images, and Docker Hub allows one address ${HUB_LIMIT} in six hours. Set \`registry\`.`,
        );
      const text = formatPlan(plan, kubernetesOf(plan.cluster.kind)?.product, pulls);
      if (!options.request) return { json: { ...plan, ...(pulls > 0 && { pulls }) }, text };
      const { formatAdminRequest } = await import("../../engine/report/admin-request.js");
      const request = formatAdminRequest(plan);
      return { json: { ...plan, request }, text: request };
    });
}

function formatPlan(plan: Plan, product: string | undefined, pulls: number): string {
  const tables = [
    [...summaryRows(plan, product), ...(pulls > 0 ? [["Docker Hub", `about ${pulls} pulls`]] : [])],
    nodeRows(plan),
    recordRows(plan),
    stepRows(plan),
    [["PORT", "ON", "FROM", "PURPOSE"], ...portRows(plan.ports)],
  ];
  return tables
    .filter((rows) => rows.length > 0)
    .map(formatTable)
    .join("\n\n");
}

function summaryRows(plan: Plan, product: string | undefined): string[][] {
  const { name, target, os, cluster, docker, network, proxy, registry, addons } = plan;
  const names = namesOf(plan);
  const rows = {
    Lab: name,
    Target: target.kind,
    System: os,
    Cluster: `${cluster.kind}${cluster.byHand ? ", installed by hand" : ""}`,
    ...(product && { [product]: cluster.release }),
    Kubernetes: cluster.kubernetes ?? (cluster.version && `${cluster.version} (${cluster.release})`),
    Docker: docker,
    Rancher:
      addons?.rancher &&
      `${addons.rancher.version} at https://${addons.rancher.hostname}${addons.rancher.node ? `, on ${addons.rancher.node}` : ""}`,
    Provides: [...SERVICES.filter((name) => plan.services?.[name]), ...(plan.tools ? ["tools"] : [])].join(", "),
    Charts: addons?.charts.map(({ name }) => name).join(", "),
    Manifests: addons?.manifests.join(", "),
    "Registered with": addons?.register && ("lab" in addons.register ? addons.register.lab : addons.register.url),
    Subnet: network.subnet,
    Gateway: network.gateway,
    DNS: network.dns.join(", "),
    Domain: network.domain,
    Pods: cluster.version && network.pods,
    Services: cluster.version && network.services,
    Routes: names && `*.${names.appsDomain}`,
    Proxy: proxy?.url,
    Registry: registry?.url,
  };
  return Object.entries(rows).flatMap(([label, value]) => (value ? [[label, value]] : []));
}

function nodeRows({ nodes }: Plan): string[][] {
  const rows = nodes.map(({ name, address, internalAddress, roles, size, disksGiB = [] }) => [
    name,
    address === internalAddress ? address : `${address} (internal ${internalAddress})`,
    roles.join(",") || "spare",
    `${size.cpus}`,
    size.memoryMiB % 1024 === 0 ? `${size.memoryMiB / 1024} GiB` : `${size.memoryMiB} MiB`,
    `${[size.diskGiB, ...disksGiB].join(" + ")} GiB`,
  ]);
  return [["NODE", "ADDRESS", "ROLES", "CPUS", "MEMORY", "DISK"], ...rows];
}

function stepRows({ provisioning, nodes: all }: Plan): string[][] {
  if (!provisioning) return [];
  const { packages, files, scripts } = provisioning;
  const on = (nodes: string[]): string => (nodes.length === all.length ? "all" : nodes.join(", "));
  return [
    ["STEP", "ON"],
    ...(packages.length > 0 ? [[`Install ${packages.join(", ")}`, "all"]] : []),
    ...files.map(({ source, target, nodes }) => [`Copy ${source} to ${target}`, on(nodes)]),
    ...scripts.map(({ path, nodes }) => [`Run ${path}`, on(nodes)]),
  ];
}

function recordRows(plan: Plan): string[][] {
  const { apiName = "", appsDomain, vips } = namesOf(plan) ?? {};
  if (!vips) return [];
  return [
    ["DNS RECORD TO CREATE", "ADDRESS"],
    [apiName, vips.api],
    [`*.${appsDomain}`, vips.ingress],
  ];
}
