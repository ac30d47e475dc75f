import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { difference, isEqual, omit, sortBy, uniqBy } from "es-toolkit";
import { cachePlan, describePulls } from "../../engine/class/cache/plan.js";
import { requirePublicToken } from "../../engine/class/cache/token.js";
import { classFileOf, type ClassRecord } from "../../engine/class/record.js";
import { LabError, outage } from "../../engine/contracts/error.js";
import { warn, type Context } from "../../engine/contracts/events.js";
import type { Plan } from "../../engine/contracts/plan.js";
import { home } from "../../engine/lab/home.js";
import { lockVersions, planFromFile } from "../../engine/lab/load.js";
import { writePrivate } from "../../engine/workstation/private-file.js";
import type { Confirm } from "../confirm.js";
import type { Extent } from "../lab-stack.js";
import { expiryAfter } from "../inventory.js";
import { requireRoom } from "../room.js";
import { withSharedProvider } from "../shared-provider.js";
import { up } from "../up.js";
import { arrange, type Request } from "./arrangement.js";
import { bringCacheUp, destroyCache, stampCacheExpiry } from "./cache.js";
import { changeRecord, labelOf, planOf, type Classroom } from "./classroom.js";
import { describeDestruction, destroySeats } from "./destroy.js";
import { askingOnce, eachSeat, type SeatResult, type SeatWork } from "./each-seat.js";
import { describeShortening, latestOf, stampExpiry } from "./expiry.js";
import { noteStage, withStages } from "./stage.js";
import { classStatus } from "./status.js";

export interface UpRequest extends Request, Extent {
  /** Seconds from now until the chosen seats expire. */
  for?: number;
  /** Also the seats that are up to date. */
  all?: boolean;
}

export type Done = "up" | "unchanged" | "destroyed";

export async function classUp(
  request: UpRequest,
  confirm: Confirm,
  context: Context,
): Promise<{ name: string; results: SeatResult<Done>[] }> {
  const { room: chosen, before, seats, leaving, handovers } = await arrange(request, context);
  const expires = request.for === undefined ? undefined : await expiryAfter(chosen.pattern.plan, request.for, context);
  const listed = await classStatus(chosen, context);
  const present = latestOf(chosen.seats, listed);
  const room = { ...chosen, seats: present.map((seat) => (expires ? { ...seat, expires } : seat)) };
  const { pattern } = room;
  const built = present.filter((_, index) => listed[index]?.machines.length);
  const states = room.seats.map((seat, index) => {
    const plan = planOf(room, seat);
    const lacking = plan.nodes.filter(({ name }) => !listed[index]?.machines.some((machine) => machine.name === name));
    return { seat, lacking, isDue: request.all === true || lacking.length > 0 || !isUpAs(plan) };
  });
  const staying = seats.map((seat) => room.seats.find(({ number }) => number === seat.number) ?? seat);
  const record: ClassRecord = { format: 1, id: room.id, seats: staying, ...(room.cache && { cache: room.cache }) };
  const isCacheNew = room.cache !== undefined && before?.cache === undefined;
  const newNodes = [
    ...states.flatMap(({ lacking }) => lacking),
    ...(isCacheNew ? cachePlan(pattern, record).nodes : []),
  ];
  await requireRoom(pattern.plan, { what: `The class ${room.name}`, nodes: newNodes }, context);
  if (room.cache) await requirePublicToken(pattern.plan.imageCache || {}, context);
  const { text, isTooMany } = describePulls(
    pattern.plan,
    states.filter(({ lacking }) => lacking.length > 0).length,
    Boolean(room.cache),
  );
  if (text && isTooMany) warn(context, text);
  const consequences = [
    ...(leaving.length > 0 ? [describeDestruction({ ...room, seats: leaving })] : []),
    ...handovers,
    ...(expires ? describeShortening({ ...room, seats: built }, expires) : []),
  ];
  if (consequences.length > 0) await confirm(consequences.join(" "));

  if (before?.cache && !room.cache) await destroyCache(pattern, before, context);
  await changeRecord(pattern, context, (current) => {
    if (!isEqual(current, before)) throw changedMeanwhile(room);
    return { ...record, seats: sortBy([...staying, ...leaving], ["number"]) };
  });
  lockVersions(pattern);
  const destroyed = await destroySeats({ ...room, seats: leaving }, context);

  const due = states.filter(({ isDue }) => isDue).map(({ seat }) => seat);
  if (room.cache && (due.length > 0 || !isUpAs(cachePlan(pattern, record)))) {
    const plan = cachePlan(pattern, record);
    await withReceipt(plan, request, () => bringCacheUp(pattern, record, request, confirm, context)).catch(
      (error: unknown) => {
        context.signal.throwIfAborted();
        // A cache that nobody has asked for must not stand in the way of a class that works without it.
        if (pattern.plan.imageCache || !(error instanceof LabError)) throw error;
        warn(
          context,
          `${plan.name} is not up, so the seats pull from Docker Hub itself. ${error.message} ${error.fields.fix}`,
        );
      },
    );
  }
  if (expires) await stampCacheExpiry(pattern, context);
  const settled = { ...room, seats: difference(room.seats, due) };
  const broughtUp = await withSharedProvider((attach) =>
    bringUp({ ...room, seats: due }, { ...request, attach }, askingOnce(confirm), context),
  );
  const unchanged = expires
    ? await stampExpiry(settled, context)
    : settled.seats.map((seat) => ({ label: labelOf(room, seat), value: undefined }));
  const results = [...as(destroyed, "destroyed"), ...as(unchanged, "unchanged"), ...as(broughtUp, "up")];
  return { name: room.name, results: sortBy(results, [({ label }) => label.seat]) };
}

async function bringUp(
  room: Classroom,
  extent: Extent,
  confirm: Confirm,
  context: Context,
): Promise<SeatResult<void>[]> {
  const work: SeatWork<void> = (file, context, seat) =>
    withStages(labelOf(room, seat).lab, context, (context) =>
      withReceipt(planFromFile(file), extent, () => up(file, confirm, context, extent)),
    );
  for (const seat of room.seats) noteStage(labelOf(room, seat).lab, "Waiting for its turn");
  const first = await eachSeat(room, "Bring up", context, work);
  // Many seats at once can make a network or a vCenter stumble. If every seat has failed, it is something else.
  if (first.every(({ error }) => error)) return first;
  const stumbled = room.seats.filter((_, index) => first[index]?.error?.fields.category === "infrastructure");
  return uniqBy(
    [...(await eachSeat({ ...room, seats: stumbled }, "Retry", context, work)), ...first],
    ({ label }) => label.seat,
  );
}

function as(results: SeatResult<unknown>[], value: Done): SeatResult<Done>[] {
  return results.map((result) => (result.error ? result : { label: result.label, value }));
}

async function withReceipt(plan: Plan, { onlyMachines }: Extent, bringUp: () => Promise<unknown>): Promise<void> {
  rmSync(receiptOf(plan), { force: true });
  await bringUp();
  if (!onlyMachines) writePrivate(receiptOf(plan), digestOf(plan));
}

function isUpAs(plan: Plan): boolean {
  return existsSync(receiptOf(plan)) && readFileSync(receiptOf(plan), "utf8") === digestOf(plan);
}

/** Holds the digest of the plan with which the seat's last `up` finished. */
function receiptOf({ name }: Plan): string {
  return join(dirname(home.planFile(name)), "up-as");
}

function digestOf(plan: Plan): string {
  return createHash("sha256")
    .update(JSON.stringify(omit(plan, ["terms"])))
    .digest("hex");
}

function changedMeanwhile({ pattern }: Classroom): LabError {
  const message = `Another command has changed ${classFileOf(pattern)} meanwhile.`;
  return outage("class.busy", message, "Run this one again.");
}
