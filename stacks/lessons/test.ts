// Proves a lesson's checks on a lab: each fails before its step's solution, and passes after.
import { toMerged } from "es-toolkit";
import { LabError } from "../../engine/contracts/error.js";
import { runTask, type Context } from "../../engine/contracts/events.js";
import { readLabFile } from "../../engine/lab/load.js";
import { describeCheck, runCheck } from "../../engine/lessons/checks.js";
import type { LabEdit } from "../../engine/lessons/format/extras-schema.js";
import { readLesson } from "../../engine/lessons/format/read.js";
import type { Step } from "../../engine/lessons/lesson.js";
import { solutionOf } from "../../engine/lessons/solution.js";
import type { Suite } from "../../engine/report/junit.js";
import { deleteCheckpoint, saveCheckpoint } from "../checkpoints.js";
import type { Confirm } from "../confirm.js";
import { reset } from "../reset.js";
import { runningLab } from "../running-lab.js";
import { bringUp } from "../up.js";
import { endFault, openPages } from "./open.js";
import { inSession, type Session } from "./session.js";
import { runSolution, until } from "./solve.js";
import { begin, findLacks, moveTo } from "./start.js";

const CHECKPOINT = "before-lesson-test";
const FAULT_SECONDS = 60;

type Case = Suite["cases"][number];

export interface Trial {
  file: string;
  confirm: Confirm;
  /** Puts the lab back after each lesson. */
  resets: boolean;
  /** How long a check may take to pass after the solution. */
  seconds: number;
}

export async function testLessons(folders: string[], trial: Trial, context: Context): Promise<Suite[]> {
  const { file, resets } = trial;
  const agreed = (): Promise<void> => Promise.resolve();
  let edits: LabEdit[] = [];
  async function applyEdit(edit: LabEdit): Promise<void> {
    edits.push(edit);
    const { plan } = readLabFile(file)((settings) => edits.reduce((all, one) => toMerged(all, one), settings));
    await bringUp({ file, plan }, trial.confirm, context);
  }

  await runningLab(file, context);
  if (resets) await saveCheckpoint(file, CHECKPOINT, agreed, context);
  const suites: Suite[] = [];
  for (const name of folders) {
    const cases: Case[] = [];
    suites.push({ name, cases });
    let isChanged = false;
    try {
      const lesson = await readLesson(name);
      await runTask(context, { phase: "command", title: `Test ${lesson.title}` }, (context) =>
        inSession(file, lesson, context, async (session) => {
          const isManual = lesson.steps.some(({ solution }) => solution?.some(({ manual }) => manual));
          const obstacle = (await findLacks(session, context)) ?? (isManual && "A step must be solved by hand.");
          if (obstacle)
            return void cases.push({ name: lesson.title, status: "skipped", seconds: 0, message: obstacle });
          isChanged = true;
          await testSteps(session, { ...trial, applyEdit }, cases, context);
        }),
      );
    } catch (error) {
      context.signal.throwIfAborted();
      if (!(error instanceof LabError) || error.code === "not-confirmed") throw error;
      const problems = (error.fields.problems ?? []).map(({ file, line, message }) => `${file}:${line}: ${message}`);
      cases.push({
        name: "the lesson",
        status: "failed",
        seconds: 0,
        message: [error.message, ...problems].join("\n"),
      });
    }
    if (!resets || !isChanged) continue;
    await reset(file, CHECKPOINT, agreed, context);
    edits = [];
  }
  if (resets) await deleteCheckpoint(file, CHECKPOINT, agreed, context);
  return suites;
}

type Editing = Trial & { applyEdit(edit: LabEdit): Promise<void> };

async function testSteps(session: Session, trial: Editing, cases: Case[], context: Context): Promise<void> {
  const manner = { confirm: trial.confirm, skipsCheckpoints: true, restart: true };
  const steps = session.lesson.steps.slice(
    0,
    session.lesson.steps.findLastIndex(({ checks }) => checks.length > 0) + 1,
  );
  await begin(session, manner, context);
  for (const [at, step] of steps.entries()) {
    if (at > 0) moveTo(session, at + 1);
    await openPages(session, manner, context);
    const began = performance.now();
    const { problems, isSolved } = await testStep(session, step, trial, context);
    const seconds = (performance.now() - began) / 1000;
    const status = problems.length > 0 ? "failed" : "passed";
    if (step.checks.length > 0)
      cases.push({ name: `${at + 1}. ${step.title}`, status, seconds, message: problems.join("\n") });
    await endFault(session, step, isSolved, context);
    // The later steps build on it.
    if (!isSolved && !step.fault) return;
  }
  if (steps.length === 0)
    cases.push({ name: session.lesson.title, status: "skipped", seconds: 0, message: "It has no check." });
}

async function testStep(
  session: Session,
  step: Step,
  trial: Editing,
  context: Context,
): Promise<{ problems: string[]; isSolved: boolean }> {
  const problems: string[] = [];
  for (const check of step.checks) {
    const { passed } = await until(
      false,
      step.fault ? FAULT_SECONDS : 0,
      () => runCheck(check, session, context),
      context,
    );
    if (passed) problems.push(`The check of ${describeCheck(check)} passes before the solution.`);
  }
  if (step.checks.length > 0 && solutionOf(step, []).length === 0)
    return {
      problems: [...problems, "It has no solution, in lesson.yaml or as commands on its page."],
      isSolved: false,
    };
  const printed = await runSolution(session, step, context, async (edit) => {
    await trial.applyEdit(edit);
    session.lab = await runningLab(session.file, context);
    session.fleet = { ...session.fleet, plan: session.lab.plan };
  });
  for (const check of step.checks) {
    const { passed, output } = await until(true, trial.seconds, () => runCheck(check, session, context), context);
    if (passed) continue;
    const failure = `The check of ${describeCheck(check)} fails after the solution.\n${output}`;
    return {
      problems: [...problems, failure, ...(printed ? [`The solution printed:\n${printed}`] : [])],
      isSolved: false,
    };
  }
  return { problems, isSolved: true };
}
