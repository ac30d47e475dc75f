import { EXIT_CODES } from "../../engine/contracts/error.js";
import type { Diagnosis } from "../../engine/doctor/judge.js";
import { diagnosisOutcome } from "../diagnosis-outcome.js";
import { defineVerb, Verb, type CommonOptions, type Outcome, type Run } from "../verb.js";

const ALL_IS_WELL = "No fault was found.";

export function register(program: Verb): void {
  defineVerb(program, "doctor", "name the node, the cause and the fix")
    .option("--from <bundle>", "judge a bundle, with no lab and no network")
    .option("--hint", "give a nudge, and not the answer")
    .perform(async (options: CommonOptions & { from?: string; hint?: boolean }, run: Run) => {
      const diagnosis = await (options.from ? ofBundle(options.from) : ofLab(options.file, run));
      const whenWell = diagnosis.workloads?.length ? "The lab itself has no fault." : ALL_IS_WELL;
      return options.hint ? nudge(diagnosis) : diagnosisOutcome(diagnosis, EXIT_CODES.gate, whenWell, run);
    });
}

async function ofLab(file: string, run: Run): Promise<Diagnosis> {
  const { findLab } = await import("../../stacks/find-lab.js");
  const [lab, { diagnose }] = await Promise.all([findLab(file, run), import("../../engine/doctor/diagnose.js")]);
  return diagnose(lab, "until-explained", run);
}

async function ofBundle(path: string): Promise<Diagnosis> {
  const { readBundle } = await import("../../engine/doctor/bundle.js");
  const { diagnosisOf } = await import("../../engine/doctor/judge.js");
  return diagnosisOf(await readBundle(path));
}

async function nudge({ ok, causes }: Diagnosis): Promise<Outcome> {
  if (ok) return { json: { hints: [] }, text: ALL_IS_WELL };
  const { allCauses } = await import("../../engine/doctor/rules.js");
  const hints = (await allCauses()).filter(({ id }) => causes.some((cause) => cause.id === id)).map(({ hint }) => hint);
  const text = [...hints.map((hint) => `Hint: ${hint}`), "", "`labwright doctor` gives the answer."].join("\n");
  return { json: { ok, hints }, text, exitCode: EXIT_CODES.gate };
}
