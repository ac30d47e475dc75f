import { rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { clamp } from "es-toolkit";
import { describeTarget } from "../../engine/catalogue.js";
import { usingCache } from "../../engine/class/cache/plan.js";
import { chooseSeats } from "../../engine/class/choice.js";
import {
  classFileOf,
  readClassRecord,
  writeClassRecord,
  type ClassRecord,
  type Seat,
} from "../../engine/class/record.js";
import type { SeatLabel } from "../../engine/class/seat.js";
import { dealAddresses, without } from "../../engine/class/seating.js";
import { LabError, refusal } from "../../engine/contracts/error.js";
import type { Context } from "../../engine/contracts/events.js";
import type { Plan } from "../../engine/contracts/plan.js";
import { seatName } from "../../engine/lab/copy-names.js";
import { home } from "../../engine/lab/home.js";
import { readPattern, type Pattern } from "../../engine/lab/pattern.js";
import { writePlanFile } from "../../engine/lab/plan-file.js";
import { withLock } from "../../engine/workstation/lock.js";

const USUAL_PARALLEL = 10;

export interface Choice {
  file: string;
  /** Some of the seats. */
  only?: string;
  /** How many are worked on at once. */
  parallel?: number;
}

/** A class, with the seats that a verb is to work on. */
export interface Classroom {
  name: string;
  id: string;
  pattern: Pattern;
  seats: Seat[];
  parallel: number;
  /** The address of its image cache. */
  cache?: string;
}

export function openClass({ file, only, parallel }: Choice): Classroom {
  const pattern = readPattern(file);
  const record = readClassRecord(pattern);
  if (!record) throw noClass(pattern);
  // For a node that the lab file has gained since the last `class up`. Only that verb builds it.
  const seats = dealAddresses(record.seats, nodesOf(pattern), without(pattern.pool, record.cache));
  return roomOf(pattern, { ...record, seats }, { only, parallel });
}

export function roomOf(
  pattern: Pattern,
  { id, seats, cache }: Omit<ClassRecord, "format">,
  { only, parallel }: Omit<Choice, "file">,
): Classroom {
  const { plan } = pattern;
  // Control planes that start together on too few cores miss rke's deadlines.
  const fitting = describeTarget(plan)?.onLoopback ? Math.floor(availableParallelism() / plan.nodes.length) : Infinity;
  parallel ??= clamp(fitting, 1, USUAL_PARALLEL);
  return { name: plan.name, id, pattern, seats: chooseSeats(seats, only), parallel, cache };
}

export function nodesOf({ plan }: Pattern): string[] {
  return plan.nodes.map(({ name }) => name);
}

export function labelOf({ name }: Classroom, { number, owner, expires }: Seat): SeatLabel {
  return {
    seat: number,
    lab: seatName(name, number),
    owner: owner?.name,
    email: owner?.email,
    expires,
  };
}

export function describeSeats(room: Classroom): string {
  const names = room.seats.map(({ number, owner }) => (owner ? `${number} (${owner.name})` : number));
  return `${names.length === 1 ? "seat" : "seats"} ${names.join(", ")} of ${room.name}`;
}

export function planOf(room: Classroom, seat: Seat): Plan {
  const addresses = nodesOf(room.pattern).map((node) => seat.addresses[node] ?? "");
  const plan = room.pattern.copy(labelOf(room, seat).lab, addresses, {
    class: room.id,
    ...(seat.expires && { expires: seat.expires }),
  });
  return usingCache(plan, room.cache);
}

/** What the verbs of a single lab take as the seat's lab file. */
export function fileOf(room: Classroom, seat: Seat): string {
  return writePlanFile(planOf(room, seat));
}

/** Reads the record anew, so that no other command's change is lost. */
export function changeRecord(
  pattern: Pattern,
  context: Context,
  change: (record: ClassRecord | undefined) => ClassRecord | undefined,
): Promise<void> {
  return withLock(home.classTurn(pattern.plan.name), context, () => {
    const next = change(readClassRecord(pattern));
    if (next?.seats.length === 0)
      rmSync(home.classPortal(pattern.plan.name, next.id), { recursive: true, force: true });
    return Promise.resolve(next && writeClassRecord(pattern, next));
  });
}

export function noClass(pattern: Pattern): LabError {
  return refusal(
    "class.missing",
    `There is no class ${pattern.plan.name}: ${classFileOf(pattern)} does not exist.`,
    "Run `labwright class up` with --seats N or --roster FILE. To take over a class, copy that file from its instructor.",
    pattern.plan.name,
  );
}
