import { uniq } from "es-toolkit";
import { listOf } from "../../../contracts/phrases.js";
import { clusterNodes } from "../../../contracts/plan.js";
import type { Gate } from "../../../gates/gate.js";
import { fail, pass } from "../../../gates/verdicts.js";
import { isFailure } from "../../../kubernetes/observation.js";
import type { Fleet } from "../../../lab/lab.js";
import { type Lookup, lookUpRecords } from "../records.js";

/** The Route is fetched at its VIP, so a fault here is DNS's and no router's. */
export const dnsRecords: Gate<Lookup[]> = {
  id: "dns.records",
  needs: [],
  cheap: true,

  observe: ({ fleet }, signal) => lookUpFromNodes(fleet, signal),

  judge(lookups) {
    const wrong = lookups.filter(isWrong);
    if (wrong.length === 0) return pass("The API's name and the apps domain resolve to their VIPs");
    return fail([], listOf(wrong.map(describeLookup), "; "), createRecords(lookups));
  },
};

/** From the first node whose questions are all answered. */
export async function lookUpFromNodes({ plan, hosts }: Fleet, signal: AbortSignal): Promise<Lookup[]> {
  const tries = clusterNodes(plan).map(({ name }) => lookUpRecords(plan, hosts.get(name), signal));
  const whole = tries.map(async (lookups) => {
    if ((await lookups).some(({ answer }) => isFailure(answer))) throw new Error("Not answered");
    return lookups;
  });
  return Promise.any(whole).catch(() => Promise.race(tries));
}

export function isWrong({ expected, answer }: Lookup): boolean {
  return expected !== undefined && (isFailure(answer) || answer.join() !== expected);
}

export function describeLookup({ record, expected, server, answer }: Lookup): string {
  if (isFailure(answer)) return `${server} does not answer for ${record} (${answer.error})`;
  return `${server} gives ${answer.join(", ") || "no address"} for ${record}, expected ${expected ?? "none"}`;
}

export function createRecords(lookups: Lookup[]): string {
  const records = uniq(lookups.flatMap(({ record, expected }) => (expected ? [`  ${record}. IN A ${expected}`] : [])));
  return [`Create these records, for ${listOf(uniq(lookups.map(({ server }) => server)))} to find:`, ...records].join(
    "\n",
  );
}
