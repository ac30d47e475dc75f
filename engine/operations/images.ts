import { loadDistro } from "../catalogue.js";
import type { Context } from "../contracts/events.js";
import type { Plan } from "../contracts/plan.js";

export interface NeededImage {
  /** Where to get it. */
  image: string;
  /** Where the nodes will look for it, if that is the lab's registry. */
  mirror?: string;
}

export async function imagesOf(plan: Plan, context: Context): Promise<NeededImage[]> {
  if (plan.cluster.version === undefined) return [];
  const distro = await loadDistro(plan.cluster.kind);
  const pulled = new Set([...(await distro.images(plan, context)), plan.gates.image]);
  const prefix = plan.registry && `${plan.registry.url}/`;
  return [...pulled].map((name) =>
    prefix && name.startsWith(prefix) ? { image: name.slice(prefix.length), mirror: name } : { image: name },
  );
}
