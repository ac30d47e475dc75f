import { applyBaseline, inspectBaseline } from "../../baseline/index.js";
import type { Context } from "../../contracts/events.js";
import { deriveKeyPair } from "../../host/keys.js";
import type { Lab } from "../../lab/lab.js";
import type { Repair } from "./repair.js";

/** Only where our baseline has been: on anyone else's nodes, a difference is their choice. */
export async function baselineRepairs({ baseline }: Lab, context: Context): Promise<Repair[]> {
  if (!baseline) return [];
  const request = { ...baseline, userKey: deriveKeyPair(baseline.seed, "user") };
  const drift = await inspectBaseline(request, context);
  return baseline.machines.flatMap((machine): Repair[] => {
    const own = drift.filter((phrase) => phrase.startsWith(`${machine.name}: `));
    const details = own.map((phrase) => phrase.slice(machine.name.length + 2));
    if (details.length === 0 || details.some((phrase) => phrase.startsWith("cannot be inspected"))) return [];
    const apply: Repair["apply"] = async (_fleet, context) => {
      await applyBaseline({ ...request, machines: [machine] }, context);
    };
    return [
      { id: "baseline", nodes: [machine.name], title: `Apply the baseline to ${machine.name} again`, details, apply },
    ];
  });
}
