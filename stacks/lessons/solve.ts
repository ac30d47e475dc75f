// Carries out a step's solution, for an author's test or for a student who joins late.
import { setTimeout as sleep } from "node:timers/promises";
import { LabError, refusal } from "../../engine/contracts/error.js";
import { runTask, type Context } from "../../engine/contracts/events.js";
import { checkStep, type Verdict } from "../../engine/lessons/checks.js";
import type { LabEdit } from "../../engine/lessons/format/extras-schema.js";
import type { Step } from "../../engine/lessons/lesson.js";
import { hostNamed } from "../../engine/lessons/node/prepare.js";
import { runOnNode } from "../../engine/lessons/node/scripts.js";
import { fillNames, hostsOf } from "../../engine/lessons/page/placeholders.js";
import { solutionOf } from "../../engine/lessons/solution.js";
import { patience } from "../../engine/workstation/patience.js";
import type { Session } from "./session.js";

const SOLUTION_SECONDS = 300;

export const SETTLE_SECONDS = 120;

/** Throws unless its checks then pass. */
export async function solve(session: Session, step: Step, context: Context): Promise<void> {
  const printed = await runSolution(session, step, context);
  const { passed, output } = await until(true, SETTLE_SECONDS, () => checkStep(step, session, context), context);
  if (!passed) throw unsolved(`"${step.title}" is not solved after its solution.\n${output}\n${printed}`);
}

/** Returns what it has printed. Without `applyEdit`, an edit of the lab is the student's to make. */
export function runSolution(
  { fleet }: Session,
  step: Step,
  context: Context,
  applyEdit?: (edit: LabEdit) => Promise<void>,
): Promise<string> {
  const hosts = hostsOf(fleet.plan).map(({ name }) => name);
  return runTask(context, { phase: "command", title: `Solve ${step.title}` }, async (context) => {
    let printed = "";
    for (const { run, node, edit, isFromPage } of solutionOf(step, hosts)) {
      if (edit && applyEdit) {
        await applyEdit(edit);
        continue;
      }
      if (run === undefined)
        throw refusal("lesson.manual", `"${step.title}" must be solved by hand.`, "Start at that step, or before it.");
      // A page may show a command that fails on purpose.
      const script = `${isFromPage || run.startsWith("#!") ? "" : "set -e\n"}${fillNames(run, fleet.plan)}`;
      const { exitCode, output, stoppedAt } = await runOnNode(
        hostNamed(fleet, node),
        script,
        SOLUTION_SECONDS,
        context,
      );
      printed = output.split("\n").slice(-15).join("\n");
      const outcome = stoppedAt ? `was stopped after ${stoppedAt} s` : `failed with exit code ${exitCode}`;
      if (exitCode !== 0 && !isFromPage) throw unsolved(`The solution of "${step.title}" ${outcome}.\n${printed}`);
    }
    return printed;
  });
}

/** Returns the last verdict, once it is as wanted or the time is up. */
export async function until(
  passed: boolean,
  seconds: number,
  check: () => Promise<Verdict>,
  { signal }: Context,
): Promise<Verdict> {
  const end = performance.now() + seconds * 1000 * patience();
  for (;;) {
    const verdict = await check();
    if (verdict.passed === passed || performance.now() >= end) return verdict;
    await sleep(1000, undefined, { signal });
  }
}

function unsolved(message: string): LabError {
  const fix = "Correct the lesson, or run `labwright doctor` to see whether the lab is at fault.";
  return new LabError({ category: "gate", code: "lesson.unsolved", message: message.trim(), fix });
}
