import { compare } from "compare-versions";
import type { Plan } from "../../contracts/plan.js";

const V2_SYSTEMS = ["centos-stream-9", "rocky-9", "alma-9", "scos"];

/** EVC modes, by the highest level of x86-64 that they offer. */
const MODES = [
  { level: 1, modes: /^(intel-(merom|penryn)|amd-(rev-[ef]|greyhound(-no3dnow)?))$/ },
  { level: 2, modes: /^(intel-(nehalem|westmere|(sandy|ivy)bridge)|amd-(bulldozer|piledriver|steamroller))$/ },
  { level: 3, modes: /^(intel-((has|broad)well|\w+lake|\w+rapids)|amd-zen\d*)$/ },
];

const ON_STREAM_10 = "4.20";
const V2 = { level: 2, lowestModes: "Intel Nehalem or AMD Bulldozer" };
const V3 = { level: 3, lowestModes: "Intel Haswell or AMD Zen" };

export interface CpuNeed {
  /** The 2 of x86-64-v2. */
  level: number;
  lowestModes: string;
  /** What in the lab needs it. */
  needer: string;
}

/** Undefined if any x86-64 processor will do. */
export function cpuNeedOf({ os, cluster }: Pick<Plan, "os" | "cluster">): CpuNeed | undefined {
  if (os === "scos" && cluster.version && compare(cluster.version, ON_STREAM_10, ">=")) return { ...V3, needer: os };
  if (V2_SYSTEMS.includes(os)) return { ...V2, needer: os };
  return cluster.kind === "none" ? undefined : { ...V2, needer: "the cluster's images" };
}

/** Undefined for an EVC mode that we do not know. */
export function levelOf(evcMode: string): number | undefined {
  return MODES.find(({ modes }) => modes.test(evcMode))?.level;
}
