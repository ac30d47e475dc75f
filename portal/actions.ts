// The work that a button starts. A seat does one job at a time, and its page follows it.
import { z } from "zod";
import { refusal } from "../engine/contracts/error.js";
import type { Context } from "../engine/contracts/events.js";
import { diagnose } from "../engine/doctor/diagnose.js";
import { injectedInto } from "../engine/doctor/exercises/record.js";
import { allCauses } from "../engine/doctor/rules.js";
import type { Verdict } from "../engine/lessons/checks.js";
import { progressOf } from "../engine/lessons/progress.js";
import { oneLine, printable } from "../engine/report/text.js";
import { fileOf } from "../stacks/class/classroom.js";
import { asOneLine } from "../stacks/class/each-seat.js";
import { extendSeats, withLatestExpiry } from "../stacks/class/expiry.js";
import type { Confirm } from "../stacks/confirm.js";
import { injectFault, undoFaults } from "../stacks/faults.js";
import { findLab } from "../stacks/find-lab.js";
import { startOnSeat } from "../stacks/lessons/class.js";
import { startLesson } from "../stacks/lessons/start.js";
import { checkCurrent, nextStep, retryStep } from "../stacks/lessons/take.js";
import type { Job } from "./api.js";
import { offeredLesson } from "./offers.js";
import type { Portal } from "./portal.js";
import { failureOf, Refusal } from "./refusal.js";
import type { Seat } from "./seat.js";
import { examine, readPower } from "./watch.js";

/** One, so that a student cannot fill the datastore. */
const OWN_CHECKPOINT = "mine";

export const givenSchema = z.object({
  /** A checkpoint, a fault or a lesson. */
  name: z.string().max(300).optional(),
  seconds: z
    .int()
    .min(60)
    .max(366 * 86_400)
    .optional(),
  restart: z.boolean().optional(),
});

interface Call extends z.output<typeof givenSchema> {
  portal: Portal;
  seat: Seat;
  file: string;
  context: Context;
}

interface Action {
  title: string;
  forStudents?: true;
  /** It starts a cluster, so only a few seats do it at once. */
  isHeavy?: true;
  /** What was known of the lab's health is old afterwards. */
  changesLab?: true;
  run(call: Call): Promise<unknown>;
}

// The page has asked.
const agreed: Confirm = () => Promise.resolve();
const notAgreed: Confirm = () =>
  Promise.reject(
    refusal("not-confirmed", "The lesson's scripts have changed since it was started.", "Have it started again."),
  );
const RESTARTS = { isHeavy: true, changesLab: true } as const;

export const ACTIONS: Record<string, Action> = {
  check: {
    title: "Run the gates",
    forStudents: true,
    run: ({ portal, seat, context }) => readPower(portal, context).then(() => examine(seat, context)),
  },
  doctor: { title: "Look for faults", forStudents: true, run: askDoctor },
  checkpoint: {
    ...{ title: "Save a checkpoint", forStudents: true, ...RESTARTS },
    run: async ({ file, context }) =>
      (await import("../stacks/checkpoints.js")).saveCheckpoint(file, OWN_CHECKPOINT, agreed, context),
  },
  reset: {
    ...{ title: "Reset the lab", forStudents: true, ...RESTARTS },
    async run(call) {
      await (await import("../stacks/reset.js")).reset(await fileWithExpiry(call), call.name, agreed, call.context);
      turnPage(call.seat, "");
    },
  },
  "lesson-check": {
    ...{ title: "Check the step", forStudents: true },
    run: async ({ seat, file, context }) =>
      keepVerdict(seat, await checkCurrent(file, { confirm: notAgreed }, context)),
  },
  "lesson-next": { title: "Set up the next step", forStudents: true, run: (call) => moveOn(call, false) },
  "lesson-skip": { title: "Set up the next step", forStudents: true, run: (call) => moveOn(call, true) },
  "lesson-retry": {
    ...{ title: "Go back to the step's start", forStudents: true, ...RESTARTS },
    run: async (call) =>
      turnPage(call.seat, await retryStep(await fileWithExpiry(call), { confirm: notAgreed }, call.context, agreed)),
  },
  "lesson-start": {
    title: "Start the lesson",
    async run({ portal, seat, file, name, restart, context }) {
      const start = portal.isClass ? startOnSeat : startLesson;
      turnPage(seat, await start(file, await offeredLesson(portal, name), { confirm: agreed, restart }, context));
    },
  },
  stop: {
    title: "Stop the lab",
    changesLab: true,
    run: async ({ file, context }) => (await import("../stacks/power.js")).stop(file, context),
  },
  start: {
    title: "Start the lab",
    ...RESTARTS,
    run: async ({ file, context }) => (await import("../stacks/power.js")).start(file, context),
  },
  fault: {
    title: "Begin an exercise",
    changesLab: true,
    run: ({ file, name, context }) => injectFault(file, { id: name }, context),
  },
  undo: {
    title: "End the exercise",
    changesLab: true,
    run: ({ file, context }) => undoFaults(file, undefined, context),
  },
  extend: {
    title: "Extend the seat",
    async run({ portal, seat, seconds, context }) {
      const room = portal.site.room?.([seat.label.seat]);
      if (!room || !seconds || !seat.label.expires) throw new Refusal(400, "It has no expiry.");
      for (const { error } of await extendSeats(room, { seconds }, agreed, context)) if (error) throw error;
    },
  },
};

/** Returns at once. */
export function startJob(portal: Portal, seat: Seat, name: string, given: z.output<typeof givenSchema>): void {
  const action = Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
  if (!action) throw new Refusal(404, "There is no such action.");
  if (seat.isBusy) throw new Refusal(409, `The lab is busy: ${seat.job?.title}.`, "Try again when that has ended.");
  const job: Job = (seat.job = { action: name, title: action.title, state: "waiting", progress: "", warnings: [] });
  const context = asOneLine({
    signal: portal.context.signal,
    emit(event) {
      if (event.type === "warning") job.warnings.push(printable(event.text));
      else if (event.type === "progress") job.progress = oneLine(event.text);
    },
  });
  async function run(): Promise<void> {
    job.state = "running";
    if (action?.changesLab) Object.assign(seat, { health: undefined, diagnosis: undefined }).round?.abort();
    await action?.run({ ...given, portal, seat, file: seat.place.file(), context });
  }
  void (action.isHeavy ? portal.heavy(run) : run())
    .then(
      () => ({ state: "done" }),
      (error: unknown) => ({ state: "failed", error: failureOf(error) }),
    )
    .then((end) => {
      if (action.changesLab) Object.assign(seat, { health: undefined, diagnosis: undefined }).forget();
      Object.assign(job, end, { progress: "" });
    });
}

async function askDoctor({ seat, file, context }: Call): Promise<void> {
  seat.diagnosis = undefined;
  const {
    ok,
    causes,
    workloads = [],
    changes = [],
  } = await diagnose(await findLab(file, context), "until-explained", context);
  const full = {
    ok,
    causes: causes.map(({ summary, evidence, fix }) => ({
      summary: printable(summary),
      evidence: evidence.map(printable),
      fix: printable(fix),
    })),
    workloads: workloads.map(({ namespace, object, summary, fix }) => ({
      summary: printable(`${object} in ${namespace}: ${summary}`),
      fix,
    })),
    changes: changes.map(({ nodes, summary }) => printable([...nodes, summary].join(": "))),
  };
  const hints = (await allCauses()).filter(({ id }) => causes.some((cause) => cause.id === id)).map(({ hint }) => hint);
  const isExercise = injectedInto(seat.label.lab).length > 0;
  seat.diagnosis = { full, forStudent: isExercise ? { ok, hints, causes: [], workloads: [], changes: [] } : full };
}

async function moveOn({ seat, file, context }: Call, skips: boolean): Promise<void> {
  const hadFault = injectedInto(seat.label.lab).length > 0;
  const verdict = await nextStep(file, { confirm: notAgreed, skips }, context);
  if (!verdict.passed) return keepVerdict(seat, verdict);
  turnPage(seat, verdict.output);
  if (hadFault || injectedInto(seat.label.lab).length > 0)
    Object.assign(seat, { health: undefined, diagnosis: undefined });
}

function keepVerdict(seat: Seat, { passed, output }: Verdict): void {
  seat.verdict = { step: progressOf(seat.label.lab).step, passed, output: printable(output) };
}

function turnPage(seat: Seat, printed: string): void {
  Object.assign(seat, { verdict: undefined, printed });
}

/** A reset writes the expiry again, which a colleague may have moved. */
async function fileWithExpiry({ portal, seat, file, context }: Call): Promise<string> {
  const room = portal.site.room?.([seat.label.seat]);
  const [latest] = room ? (await withLatestExpiry(room, context)).seats : [];
  return room && latest ? fileOf(room, latest) : file;
}
