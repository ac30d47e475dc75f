import { uniq } from "es-toolkit";
import { toCsv } from "../report/csv.js";
import { troubleOf, type SeatHealth } from "./seat.js";

/** A row for each seat and a column for each gate. */
export function resultsAsCsv(seats: SeatHealth[]): string {
  const gates = uniq(seats.flatMap(({ checks }) => checks.map(({ id }) => id)));
  const rows = seats.map((health) => {
    const { seat, lab, owner, email, state, checkedAt, checks } = health;
    const trouble = troubleOf(health);
    const statuses = gates.map((gate) => checks.find(({ id }) => id === gate)?.status);
    return [seat, lab, owner, email, state, checkedAt, trouble?.id, trouble?.text, ...statuses];
  });
  return toCsv([["seat", "lab", "name", "email", "state", "checked", "cause", "summary", ...gates], ...rows]);
}
