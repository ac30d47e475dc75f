import { readClassRecord } from "../../engine/class/record.js";
import { codeOf, LabError, outage } from "../../engine/contracts/error.js";
import { warn, type Context } from "../../engine/contracts/events.js";
import { planFromFile } from "../../engine/lab/load.js";
import { removePlanFile } from "../../engine/lab/plan-file.js";
import { destroy } from "../destroy.js";
import { destroyCache } from "./cache.js";
import { changeRecord, describeSeats, type Classroom } from "./classroom.js";
import { eachSeat, type SeatResult } from "./each-seat.js";
import { classStatus } from "./status.js";

export function describeDestruction(room: Classroom): string {
  return `This destroys ${describeSeats(room)}, with all the data there.`;
}

/** A seat leaves the class only once the target shows no machine of it. */
export async function destroySeats(room: Classroom, context: Context): Promise<SeatResult<void>[]> {
  if (room.seats.length === 0) return [];
  const results = await eachSeat(room, "Destroy", context, async (file, context) => {
    await destroy(file, () => Promise.resolve(), context).catch((error: unknown) => {
      if (codeOf(error) !== "lab.other-class") throw error;
      warn(context, `The lab ${planFromFile(file).name} is no seat of this class, and stays.`);
    });
  });
  const listed = await classStatus(room, context);
  const checked = results.map((result, index) => {
    const left = listed[index]?.machines.map(({ name }) => name) ?? [];
    return result.error || left.length === 0 ? result : { label: result.label, error: leftBehind(left) };
  });
  const gone = checked.filter(({ error }) => !error).map(({ label }) => label);
  const record = readClassRecord(room.pattern);
  // Before the record goes, which is all that knows of it.
  if (record?.cache && record.seats.every(({ number }) => gone.some(({ seat }) => seat === number)))
    await destroyCache(room.pattern, record, context);
  await changeRecord(
    room.pattern,
    context,
    (record) =>
      record && { ...record, seats: record.seats.filter(({ number }) => !gone.some(({ seat }) => seat === number)) },
  );
  for (const { lab } of gone) removePlanFile(lab);
  return checked;
}

function leftBehind(machines: string[]): LabError {
  return outage(
    "seat.left-behind",
    `No state here knows of ${machines.join(", ")}, which still ${machines.length === 1 ? "exists" : "exist"}.`,
    "Set PULUMI_BACKEND_URL to the class's backend. If its state is lost, run `labwright class extend 1s --from-now --yes`, then `labwright reap --yes`.",
    machines.join(", "),
  );
}
