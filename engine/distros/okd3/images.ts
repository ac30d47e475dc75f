import { pick, uniq } from "es-toolkit";
import { clusterNodes, type NodePlan, type Plan } from "../../contracts/plan.js";
import { isOn } from "./phases.js";

const LOGGING = "openshift_logging_install_logging";
/** What each optional phase runs, by the variable that turns it on. */
const OPTIONAL = {
  [LOGGING]: ["logging-elasticsearch5", "logging-kibana5", "logging-curator5", "logging-fluentd"],
  openshift_metrics_install_metrics: ["cassandra", "hawkular-metrics", "schema-installer", "heapster"].map(
    (name) => `metrics-${name}`,
  ),
};

/** In the playbooks' own notation. */
export function imagePattern({ cluster, registry }: Plan): string {
  const { oreg_url: own } = cluster.settings;
  return typeof own === "string" ? own : `${registry?.url ?? "quay.io"}/openshift/origin-\${component}:\${version}`;
}

/** It lies beside the others, as the playbooks would have it. */
export function etcdImage(plan: Plan): string {
  const { osm_etcd_image: own } = plan.cluster.settings;
  const [, registry = "quay.io"] = /^(.+)\/[^/]+\/[^/]+$/.exec(imagePattern(plan)) ?? [];
  return typeof own === "string" ? own : `${registry}/coreos/etcd:v3.2.32`;
}

/** The playbooks look for it on quay.io, and it is only on Docker Hub. Empty for a lab without logging. */
export function loggingProxies({ cluster: { settings }, registry }: Plan): Record<string, string> {
  if (!isOn(settings, LOGGING)) return {};
  const usual = `${registry?.url ?? "docker.io"}/openshift/oauth-proxy:v1.1.0`;
  const names = ["elasticsearch", "kibana"].map((part) => `openshift_logging_${part}_proxy_image`);
  if (settings.oreg_url) return pick(settings, names) as Record<string, string>;
  return Object.fromEntries(names.map((name) => [name, (settings[name] as string | undefined) ?? usual]));
}

/** The playbooks' own check leaves out the node's image and both consoles. */
export function imagesOn(plan: Plan, { roles }: NodePlan): string[] {
  const { openshift_image_tag: tag } = plan.cluster.settings;
  const optional = Object.entries(OPTIONAL).flatMap(([name, parts]) =>
    isOn(plan.cluster.settings, name) ? parts : [],
  );
  const components = [
    ...["pod", "node", "deployer"],
    ...(roles.includes("controlplane") ? ["control-plane", "web-console", "console"] : []),
    ...(roles.includes("infra") ? ["haproxy-router", "docker-registry", ...optional] : []),
  ];
  const pattern = imagePattern(plan).replaceAll(
    "${version}",
    typeof tag === "string" ? tag : String(plan.cluster.release),
  );
  const images = components.map((component) => pattern.replaceAll("${component}", component));
  const proxies = roles.includes("infra") ? Object.values(loggingProxies(plan)) : [];
  return uniq([...images, ...proxies, ...(roles.includes("etcd") ? [etcdImage(plan)] : [])]);
}

export function allImages(plan: Plan): string[] {
  return uniq(clusterNodes(plan).flatMap((node) => imagesOn(plan, node)));
}
