import { AREAS } from "../../engine/doctor/cause.js";
import { allCauses } from "../../engine/doctor/rules.js";

const INTRODUCTION = `# Causes

<!-- Made from the causes in engine/ by \`npm run generate\`. -->

Everything that [preflight and the doctor](diagnosis.md) can name, deepest first. \`labwright explain ID\` prints the same text.

**Proven on** says what the tests find the cause on. A *real fault* was made on running guests. A *recording* is the evidence of a real lab, edited to show the fault, so it proves the reasoning and not that a real node prints those words.`;

/** docs/causes.md. */
export async function causesPage(): Promise<string> {
  const causes = await allCauses();
  const rows = causes.map(({ id, title, area, proof, kinds, find }) => {
    const isEarly = id === "unknown" || ([...AREAS.site, ...AREAS.preflight] as string[]).includes(area);
    const foundBy = !find && id !== "unknown" ? "`up`" : isEarly ? "both" : "doctor";
    return `| [\`${id}\`](#${id.replaceAll(".", "")}) | ${title} | ${kinds?.join(", ") ?? "all"} | ${foundBy} | ${proof ?? "real fault"} |`;
  });
  const table = ["| ID | Cause | Distros | Found by | Proven on |", "| --- | --- | --- | --- | --- |", ...rows].join(
    "\n",
  );
  const entries = causes.map(({ id, title, explanation }) => `## ${id}\n\n**${title}.** ${explanation}`);
  return `${[INTRODUCTION, table, ...entries].join("\n\n")}\n`;
}
