// The gates and exercises that lesson.yaml names. They load only for a lesson that names one.
import { catalogue, loadDistro, loadFeatureGates, loadServiceGates } from "../../catalogue.js";
import { SERVICES } from "../../contracts/services.js";
import { offerChoices } from "../../spec/suggest.js";
import type { ExtraStep } from "./extras-schema.js";
import type { Source } from "./source.js";

export async function checkNames(steps: ExtraStep[], source: Source<unknown>): Promise<void> {
  for (const [at, { fault, checks = [] }] of steps.entries()) {
    const id = typeof fault === "object" ? fault.id : fault;
    const exercises = id ? (await import("../../doctor/exercises/index.js")).EXERCISES.map((one) => one.id) : [];
    if (id && !exercises.includes(id))
      source.refuse(["steps", at, "fault"], `There is no exercise ${id}.`, offerChoices(id, exercises));
    for (const [index, { gate }] of checks.entries()) {
      const gates = gate && gate !== "all" ? await gateIds() : undefined;
      if (gate && gates && !gates.some((known) => `${known}.`.startsWith(`${gate}.`)))
        source.refuse(["steps", at, "checks", index, "gate"], `There is no gate ${gate}.`, offerChoices(gate, gates));
    }
  }
}

async function gateIds(): Promise<string[]> {
  const { gatesWith } = await import("../../gates/cluster/index.js");
  const kinds = catalogue.distros.filter(({ kubernetes }) => kubernetes).map(({ kind }) => kind);
  const ofDistros = await Promise.all(kinds.map(async (kind) => gatesWith((await loadDistro(kind)).gates)));
  const ofServices = await loadServiceGates({ services: Object.fromEntries(SERVICES.map((name) => [name, "lab"])) });
  const ofFeatures = (await loadFeatureGates()).flatMap(({ ids }) => ids);
  return [...new Set([...[...ofDistros.flat(), ...ofServices].map(({ id }) => id), ...ofFeatures])];
}
