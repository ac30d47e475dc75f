import type { Plan } from "../../contracts/plan.js";

const V2_SYSTEMS = ["centos-stream-9", "rocky-9", "alma-9"];

const BELOW_V2 = /^(intel-(merom|penryn)|amd-(rev-[ef]|greyhound(-no3dnow)?))$/;
const V2_OR_LATER =
  /^(intel-(nehalem|westmere|(sandy|ivy)bridge|(has|broad)well|\w+lake|\w+rapids)|amd-(bulldozer|piledriver|steamroller|zen\d*))$/;

export const LOWEST_V2_MODES = "Intel Nehalem or AMD Bulldozer";

/** What in the lab needs an x86-64-v2 processor, if anything does. */
export function needOfV2(plan: Pick<Plan, "os" | "cluster">): string | undefined {
  if (V2_SYSTEMS.includes(plan.os)) return plan.os;
  return plan.cluster.kind === "none" ? undefined : "the cluster's images";
}

/** Undefined for an EVC mode that we do not know. */
export function offersV2(evcMode: string): boolean | undefined {
  if (BELOW_V2.test(evcMode)) return false;
  return V2_OR_LATER.test(evcMode) ? true : undefined;
}
