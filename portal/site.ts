// What a portal serves: one lab, or the seats of a class.
import { statSync } from "node:fs";
import { isEqual, memoize } from "es-toolkit";
import { classFileOf } from "../engine/class/record.js";
import type { SeatLabel } from "../engine/class/seat.js";
import type { Context } from "../engine/contracts/events.js";
import type { Plan } from "../engine/contracts/plan.js";
import { home } from "../engine/lab/home.js";
import { fileOf, labelOf, openClass, type Classroom } from "../stacks/class/classroom.js";
import { classStatus } from "../stacks/class/status.js";
import { runningLab } from "../stacks/running-lab.js";
import { labStatus } from "../stacks/status.js";

export interface Place {
  label: SeatLabel;
  /** What the verbs take as its lab file. */
  file(): string;
}

export interface Site {
  name: string;
  /** The lab's, or that from which the seats are made. */
  plan: Plan;
  /** Holds the portal's record. */
  folder: string;
  places(): Place[];
  /** By seat, whether each of its machines runs. */
  power(context: Context): Promise<Map<number, Record<string, boolean>>>;
  /** Absent for a single lab. */
  room?(seats?: number[]): Classroom;
}

export async function labSite(file: string, context: Context): Promise<Site> {
  const { plan } = await runningLab(file, context);
  return {
    ...{ name: plan.name, plan, folder: home.portal(plan.name) },
    places: () => [{ label: { seat: 1, lab: plan.name }, file: () => file }],
    async power(context) {
      const nodes = (await labStatus(file, context)).nodes.filter(({ state }) => state !== "missing");
      return new Map([[1, Object.fromEntries(nodes.map(({ name, state }) => [name, state !== "stopped"]))]]);
    },
  };
}

/** Follows the lab file and the list of seats. While one has a mistake, it goes on with what it had. */
export function classSite(file: string): Site {
  let room = openClass({ file });
  let [places, read] = [placesOf(room), [] as unknown[]];
  function refresh(): void {
    const now = [file, classFileOf(room.pattern)].map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs);
    if (isEqual(now, read)) return;
    read = now;
    try {
      const next = openClass({ file });
      // Another class of this name has other students.
      room = next.id === room.id ? next : { ...room, seats: [] };
    } catch {
      if (now[1] === undefined) room = { ...room, seats: [] };
    }
    places = placesOf(room);
  }
  return {
    ...{ name: room.name, plan: room.pattern.plan, folder: home.classPortal(room.name, room.id) },
    places: () => (refresh(), places),
    room: (seats) => (
      refresh(),
      { ...room, seats: room.seats.filter(({ number }) => seats?.includes(number) ?? true) }
    ),
    async power(context) {
      const listed = await classStatus(room, context);
      return new Map(
        listed.map(({ seat, machines }) => [
          seat,
          Object.fromEntries(machines.map(({ name, running }) => [name, running])),
        ]),
      );
    },
  };
}

function placesOf(room: Classroom): Place[] {
  return room.seats.map((seat) => ({ label: labelOf(room, seat), file: memoize(() => fileOf(room, seat)) }));
}
