import { uniq } from "es-toolkit";
import { clusterNodes, type NodePlan, type Plan } from "../../contracts/plan.js";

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

/** The playbooks' own check leaves out the node's image and both consoles. */
export function imagesOn(plan: Plan, { roles }: NodePlan): string[] {
  const { openshift_image_tag: tag } = plan.cluster.settings;
  const components = [
    ...["pod", "node", "deployer"],
    ...(roles.includes("controlplane") ? ["control-plane", "web-console", "console"] : []),
    ...(roles.includes("infra") ? ["haproxy-router", "docker-registry"] : []),
  ];
  const pattern = imagePattern(plan).replaceAll(
    "${version}",
    typeof tag === "string" ? tag : String(plan.cluster.release),
  );
  const images = components.map((component) => pattern.replaceAll("${component}", component));
  return roles.includes("etcd") ? [...images, etcdImage(plan)] : images;
}

export function allImages(plan: Plan): string[] {
  return uniq(clusterNodes(plan).flatMap((node) => imagesOn(plan, node)));
}
