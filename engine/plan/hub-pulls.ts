// Docker Hub counts each image that each node pulls, for all who share one public address.
import { sumBy } from "es-toolkit/math";
import type { KubernetesDescription, TargetDescription } from "../contracts/description.js";
import { clusterNodes, type Plan } from "../contracts/plan.js";
import { serviceImages } from "../services/plan.js";
import type { Draft } from "../spec/draft.js";
import { Findings } from "../spec/findings.js";

/** In six hours, without a login. */
export const HUB_LIMIT = 100;

export function checkImageCache({ imageCache, registry, target }: Draft, findings: Findings): void {
  const obstacle = registry
    ? "pulls from its registry"
    : target.images && !target.images.arePulled && `has the images of the ${target.kind} target`;
  if (!imageCache || !obstacle) return;
  const message = `This lab ${obstacle}, so it needs no cache of Docker Hub.`;
  findings.refuse({ path: ["imageCache"], atKey: true, message, fix: "Remove it." }, "target.kind");
}

/** About how many one lab makes until its gates have passed. */
export function hubPulls(plan: Plan, target?: TargetDescription, kubernetes?: KubernetesDescription): number {
  if (plan.registry || (target?.images && !target.images.arePulled) || !kubernetes?.hubPulls) return 0;
  const ofServices = sumBy(serviceImages(plan), ({ image, pulls }) => (isOnHub(image) ? pulls : 0));
  return kubernetes.hubPulls(plan) + ofServices + (isOnHub(plan.gates.image) ? clusterNodes(plan).length : 0);
}

export function isOnHub(image: string): boolean {
  return image.startsWith("docker.io/") || !/^([^/]*[.:][^/]*|localhost)\//.test(image);
}
