import { count } from "../../engine/contracts/phrases.js";
import { formatTable } from "../../engine/report/format.js";
import { formatTime } from "../../engine/report/text.js";
import type { PoolReport } from "../../stacks/pool/verbs.js";
import { confirmation, YES_OPTION, type YesOption } from "../confirm.js";
import { parseCount, parseLifetime } from "../options.js";
import { defineVerb, type CommonOptions, type Outcome, type Run, type Verb } from "../verb.js";

const load = (): Promise<typeof import("../../stacks/pool/verbs.js")> => import("../../stacks/pool/verbs.js");

export function register(program: Verb): void {
  const parent = program.command("pool").description("keep proven labs waiting for `run` and `withLab`");
  defineVerb(parent, "up", "make the pool, or fill it and replace its stale labs")
    .option("--size <count>", "how many labs wait", parseCount)
    .option("--for <time>", "how long each may wait; by default 24h", parseLifetime)
    .option("--slots <count>", "how many labs may share the subnet; by default up to 10", parseCount)
    .perform(async (options: CommonOptions & { size?: number; for?: number; slots?: number }, run: Run) => {
      const { file, size, for: seconds, slots } = options;
      return describe(await (await load()).poolUp(file, { size, seconds, slots }, run));
    });
  defineVerb(parent, "status", "list the pool's labs").perform(async ({ file }: CommonOptions, run: Run) =>
    describe(await (await load()).poolStatus(file, run)),
  );
  defineVerb(parent, "destroy", "end the pool, and destroy the labs that no job has claimed")
    .option(...YES_OPTION)
    .perform(async (options: CommonOptions & YesOption, run: Run) => {
      const json = await (await load()).poolDestroy(options.file, confirmation(options, run.signal), run);
      return { json, text: json.existed ? `The pool of ${json.name} is gone.` : `${json.name} has no pool.` };
    });
}

function describe({ name, terms, labs }: PoolReport): Outcome {
  const rows = labs.map(({ name, state, expires }) => [name, state, expires ? formatTime(expires) : ""]);
  const waiting = labs.filter(({ state }) => state === "waiting").length;
  const lines = [
    terms ? `The pool of ${name} has ${waiting} of ${count(terms.size, "lab")} waiting.` : `${name} has no pool.`,
    ...(rows.length > 0 ? [formatTable([["LAB", "STATE", "EXPIRES"], ...rows])] : []),
  ];
  const listed = labs.map(({ name, state, expires }) => ({ name, state, expires }));
  return { json: { name, size: terms?.size ?? 0, labs: listed }, text: lines.join("\n\n") };
}
