import { rancherImages } from "../addons/plan/rancher-charts.js";
import { loadDistro } from "../catalogue.js";
import type { Context } from "../contracts/events.js";
import type { Plan } from "../contracts/plan.js";
import { serviceImages } from "../services/plan.js";

export interface NeededImage {
  /** Where to get it. */
  image: string;
  /** Where the nodes will look for it, if that is the lab's registry. */
  mirror?: string;
}

export async function imagesOf(plan: Plan, context: Context): Promise<NeededImage[]> {
  const cluster =
    plan.cluster.version === undefined
      ? []
      : [...(await (await loadDistro(plan.cluster.kind)).install.images(plan, context)), plan.gates.image];
  const pulled = new Set([...cluster, ...rancherImages(plan)]);
  const prefix = plan.registry && `${plan.registry.url}/`;
  const ofServices = serviceImages(plan).map(({ image, original }) => ({
    image: original,
    ...(prefix && { mirror: image }),
  }));
  const others = [...pulled].map((name) =>
    prefix && name.startsWith(prefix)
      ? { image: name.slice(prefix.length).replace(/^jetstack\//, "quay.io/$&"), mirror: name }
      : { image: name },
  );
  return [...others, ...ofServices];
}
