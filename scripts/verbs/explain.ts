import { closest } from "fastest-levenshtein";
import { refusal } from "../../engine/contracts/error.js";
import { formatTable } from "../../engine/report/format.js";
import { defineVerb, type Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "explain", "say what a cause is, or list them all")
    .argument("[id]", "the cause's ID, as the doctor prints it")
    .perform(async (wanted: string | undefined) => {
      const { allCauses } = await import("../../engine/doctor/rules.js");
      const causes = (await allCauses()).map(({ id, title, explanation, hint, proof = "fault" }) => ({
        id,
        title,
        explanation,
        hint,
        proof,
      }));
      if (wanted === undefined)
        return { json: { causes }, text: formatTable(causes.map(({ id, title }) => [id, title])) };
      const cause = causes.find(({ id }) => id === wanted);
      if (cause)
        return { json: cause, text: `${cause.id}: ${cause.title}\n\n${cause.explanation}\n\nHint: ${cause.hint}` };
      const fix = `Did you mean ${closest(
        wanted,
        causes.map(({ id }) => id),
      )}? \`labwright explain\` lists them all.`;
      throw refusal("cause.unknown", `There is no cause "${wanted}".`, fix);
    });
}
