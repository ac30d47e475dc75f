import { formatCauses } from "../../engine/report/causes.js";
import { formatChecks } from "../../engine/report/format.js";
import { parseSeconds } from "../options.js";
import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "check", "run the health gates")
    .option("--timeout <time>", "keep trying for this long, such as 90, 90s or 5m", parseSeconds)
    .perform(async (options: CommonOptions & { timeout?: number }, run: Run) => {
      const { runningLab } = await import("../../stacks/running-lab.js");
      const [lab, { runGatesOf }, { gateError }, { injectedInto }] = await Promise.all([
        runningLab(options.file, run),
        import("../../engine/gates/check-lab.js"),
        import("../../engine/gates/run.js"),
        import("../../engine/doctor/exercises/record.js"),
      ]);
      const checks = await runGatesOf(lab, options.timeout ?? 0, run);
      const failure = gateError(checks);
      const text = formatChecks(checks, process.stdout);
      if (!failure) return { json: { checks, causes: [], timings: run.timings() }, text };

      // The student must ask for the answer to an exercise.
      const { diagnose } = await import("../../engine/doctor/diagnose.js");
      const { causes } = injectedInto(lab.plan.name).length > 0 ? {} : await diagnose(lab, checks, run);
      const { code, message, fix } = failure.fields;
      const json = { ok: false, checks, causes: causes ?? [], timings: run.timings(), error: { code, message, fix } };
      const more = causes
        ? formatCauses(causes, process.stdout)
        : "An exercise is under way. `labwright doctor --hint` gives a nudge.";
      return { json, text: `${text}\n\n${more}`, exitCode: failure.exitCode };
    });
}
