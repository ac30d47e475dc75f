import { InvalidArgumentError, type Command } from "commander";
import { gatesOutcome } from "../up-outcome.js";
import { defineVerb, perform, type CommonOptions } from "../verb.js";

const SECONDS_IN = { "": 1, s: 1, m: 60, h: 3600 };

export function register(program: Command): void {
  defineVerb(program, "check", "run the health gates")
    .option("--timeout <time>", "keep trying for this long, such as 90, 90s or 5m", parseSeconds)
    .action((options: CommonOptions & { timeout?: number }) =>
      perform(options, async (run) => {
        const { requireCluster, runningLab } = await import("../../stacks/running-lab.js");
        const [lab, { checkLab }, { gateError }] = await Promise.all([
          runningLab(options.file, run),
          import("../../engine/operations/check-lab.js"),
          import("../../engine/checks/gates/index.js"),
        ]);
        const checks = await checkLab({ ...requireCluster(lab), machines: lab.machines }, options.timeout ?? 0, run);
        return gatesOutcome(checks, gateError(checks), run);
      }),
    );
}

function parseSeconds(text: string): number {
  const [, count, unit] = /^(\d+(?:\.\d+)?)([smh]?)$/.exec(text) ?? [];
  if (count === undefined) throw new InvalidArgumentError("Give a time such as 90, 90s or 5m.");
  return Number(count) * SECONDS_IN[unit as keyof typeof SECONDS_IN];
}
