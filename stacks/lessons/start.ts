import { refusal } from "../../engine/contracts/error.js";
import { warn, type Context } from "../../engine/contracts/events.js";
import { injectedInto } from "../../engine/doctor/exercises/record.js";
import { isOurs } from "../../engine/lessons/format/find.js";
import type { Lesson } from "../../engine/lessons/lesson.js";
import { lacksOf } from "../../engine/lessons/needs.js";
import { changeProgress, changeStep, lessonsOf, makeCurrent } from "../../engine/lessons/progress.js";
import { setUpTools } from "../../engine/provisioning/tools.js";
import { agreeToScripts, endFault, openPages, type Manner } from "./open.js";
import { inSession, type Session } from "./session.js";
import { solve } from "./solve.js";

const NO_SANDBOX: Record<string, string> = {
  local: "Root on these nodes can become root on this machine",
  existing: "These nodes are your own machines",
};

export interface Start extends Manner {
  /** Forgets how far the lesson has come on this lab. */
  restart?: boolean;
  /** Runs the solutions of the steps before it. */
  step?: number;
}

/** A lesson that was begun on this lab goes on where it was. Returns what its scripts have printed. */
export function startLesson(file: string, lesson: Lesson, manner: Start, context: Context): Promise<string> {
  const { step = 1, confirm } = manner;
  if (step > Math.max(lesson.steps.length, 1))
    throw refusal("usage", `The lesson has no step ${step}.`, `Give one up to ${lesson.steps.length}.`);
  return inSession(file, lesson, context, async (session) => {
    const lacks = await findLacks(session, context);
    if (lacks) await confirm(lacks);
    return begin(session, manner, context);
  });
}

/** Warns of what it seems to lack. Returns a sentence on what it does lack. */
export async function findLacks({ lesson, lab, fleet }: Session, context: Context): Promise<string | undefined> {
  const danger = NO_SANDBOX[lab.plan.target.kind];
  if (danger && !isOurs(lesson))
    warn(context, `${danger}, so they are no sandbox for a lesson's scripts. Take only lessons that you trust.`);
  for (const warning of lesson.warnings) warn(context, warning);
  const hasTools = lab.plan.tools && !lab.plan.cluster.byHand;
  if (lab.kubeconfig && !hasTools) await setUpTools(fleet, lab.kubeconfig, context);
  const { certain, likely } = await lacksOf(lesson, fleet, context);
  for (const sentence of likely) warn(context, `The lesson may not work here. ${sentence}`);
  if (certain.length === 0) return undefined;
  const lacks = `The lesson needs what this lab lacks: ${certain.join(", ")}.`;
  warn(context, lacks);
  return lacks;
}

export async function begin(session: Session, manner: Start, context: Context): Promise<string> {
  const { name, lesson, file } = session;
  const { folder, steps } = lesson;
  const [current, earlier] = [lessonsOf(name).at(-1), lessonsOf(name).find((one) => one.folder === folder)];
  const agreed = await agreeToScripts(lesson, earlier?.agreed, manner.confirm);
  const kept = !manner.restart && earlier?.steps.length === steps.length ? earlier : undefined;
  if (current && (!kept || current.folder !== folder) && injectedInto(name).length > 0) {
    await (await import("../faults.js")).undoFaults(file, undefined, context);
    // Its step would pass with no work, so it is opened again when that lesson goes on.
    changeProgress(
      name,
      current.folder,
      (progress) => (progress.opened = Math.min(progress.opened, progress.step - 1)),
    );
  }
  const fresh = { folder, step: 1, since: new Date().toISOString(), opened: -1, steps: steps.map(() => ({})) };
  makeCurrent(name, { ...(kept ?? fresh), agreed });

  for (const [at, step] of steps.slice(0, (manner.step ?? 1) - 1).entries()) {
    if (at + 1 < (kept?.step ?? 1)) continue;
    await openPages(session, { ...manner, skipsCheckpoints: true }, context);
    if (!kept?.steps[at]?.passedAt) {
      if (!step.fault) await solve(session, step, context);
      changeStep(name, folder, at + 1, { wasGiven: true });
    }
    await endFault(session, step, false, context);
    moveTo(session, at + 2);
  }
  return openPages(session, manner, context);
}

export function moveTo({ name, lesson }: Session, step: number): void {
  changeProgress(name, lesson.folder, (progress) => Object.assign(progress, { step, since: new Date().toISOString() }));
}
