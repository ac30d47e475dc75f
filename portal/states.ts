// What the pages show of a seat. During an exercise, a student is told no cause.
import { memoize } from "es-toolkit";
import type { PortalRecord } from "../engine/access/codes.js";
import { troubleOf } from "../engine/class/seat.js";
import { injectedInto } from "../engine/doctor/exercises/record.js";
import { readLesson } from "../engine/lessons/format/read.js";
import type { Lesson } from "../engine/lessons/lesson.js";
import { hostsOf } from "../engine/lessons/page/placeholders.js";
import { lessonsOf, reportOf } from "../engine/lessons/progress.js";
import { readCheckpoints } from "../engine/lifecycle/checkpoints/records.js";
import { oneLine } from "../engine/report/text.js";
import { stageOf } from "../stacks/class/stage.js";
import type { ClassState, SeatState, Tile } from "./api.js";
import type { Portal } from "./portal.js";
import { failureOf } from "./refusal.js";
import type { Seat } from "./seat.js";

type Read = (folder: string) => Promise<Lesson>;

const secondsSince = (time: number): number => Math.max(Math.round((Date.now() - time) / 1000), 0);

export async function classState(portal: Portal): Promise<ClassState> {
  const [record, read] = [portal.record(), memoize(readLesson)];
  return {
    seats: await Promise.all(portal.seats().map((seat) => tileOf(seat, record, true, read))),
    trouble: portal.trouble,
  };
}

export async function seatState(portal: Portal, seat: Seat, isInstructor: boolean): Promise<SeatState> {
  const tile = await tileOf(seat, portal.record(), isInstructor, readLesson);
  const { health, power, diagnosis, verdict, printed } = seat;
  const lab =
    tile.state === "building" || tile.state === "missing" ? undefined : await seat.lab().catch(() => undefined);
  const faulty = health?.checks.flatMap(({ status, nodes }) => (status === "fail" ? nodes : [])) ?? [];
  const stateOf = (name: string): SeatState["nodes"][number]["state"] =>
    power?.[name] === undefined ? "unknown" : !power[name] ? "stopped" : faulty.includes(name) ? "faulty" : "running";
  return {
    ...tile,
    nodes: lab ? hostsOf(lab.plan).map(({ name, roles }) => ({ name, roles, state: stateOf(name) })) : [],
    // Those of the doctor's areas would give the cause away.
    gates: (health?.checks ?? [])
      .filter(({ id }) => !id.startsWith("doctor."))
      .map(({ id, status, summary }) => ({ id, status, summary: oneLine(summary) })),
    checkedSeconds: health && secondsSince(health.at),
    terminals: [...seat.terminals].map(([id, { node, instructor }]) => ({ id, node, instructor })),
    checkpoints:
      lab?.scope && lab.plan.target.kind !== "existing"
        ? readCheckpoints(tile.lab).map(({ name, savedAt }) => ({ name, savedAt }))
        : undefined,
    diagnosis: isInstructor ? diagnosis?.full : diagnosis?.forStudent,
    verdict: verdict?.step === tile.lesson?.step ? verdict : undefined,
    printed,
  };
}

async function tileOf(
  seat: Seat,
  { calls }: PortalRecord,
  isInstructor: boolean,
  read: Read,
): Promise<Tile & Pick<SeatState, "lessonError">> {
  const { label, health, job, isExpired } = seat;
  const [stage, inExercise, called] = [stageOf(label.lab), injectedInto(label.lab).length > 0, calls[label.seat]];
  const cause = health && health.state !== "healthy" ? troubleOf({ ...label, ...health })?.text : undefined;
  const isHidden = inExercise && !isInstructor && health?.state === "broken";
  return {
    ...{ seat: label.seat, lab: label.lab, owner: label.owner, expires: label.expires, isExpired, inExercise, job },
    state: stage ? "building" : (health?.state ?? "unknown"),
    trouble: stage ?? (isHidden ? "An exercise has broken something." : cause && oneLine(cause)),
    helpSeconds: called === undefined ? undefined : secondsSince(Date.parse(called)),
    ...(await lessonOf(label.lab, read).catch((error: unknown) => ({ lessonError: failureOf(error) }))),
  };
}

async function lessonOf(lab: string, read: Read): Promise<Pick<Tile, "lesson">> {
  const progress = lessonsOf(lab).at(-1);
  if (!progress) return {};
  const { steps, ...report } = reportOf(await read(progress.folder), progress);
  const canRetry = progress.steps.some(({ checkpoint }) => checkpoint);
  return {
    lesson: {
      ...report,
      steps: steps.map(({ title, status }) => ({ title, status })),
      seconds: secondsSince(Date.parse(progress.since)),
      canRetry,
    },
  };
}
