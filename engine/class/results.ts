import { stringify } from "csv-stringify/sync";
import { uniq } from "es-toolkit";
import { type SeatHealth, troubleOf } from "./seat.js";
import { oneLine } from "../report/text.js";

/** A row for each seat and a column for each gate. A spreadsheet shows accents, and runs no cell as a formula. */
export function resultsAsCsv(seats: SeatHealth[]): string {
  const gates = uniq(seats.flatMap(({ checks }) => checks.map(({ id }) => id)));
  const rows = seats.map((health) => {
    const { seat, lab, owner, email, state, checkedAt, checks } = health;
    const trouble = troubleOf(health);
    const statuses = gates.map((gate) => checks.find(({ id }) => id === gate)?.status);
    return [seat, lab, owner, email, state, checkedAt, trouble?.id, trouble?.text, ...statuses].map((cell) =>
      oneLine(`${cell ?? ""}`),
    );
  });
  const header = ["seat", "lab", "name", "email", "state", "checked", "cause", "summary", ...gates];
  // Where the separator is a semicolon, one in a bare cell would begin another, which could be a formula.
  return stringify([header, ...rows], {
    bom: true,
    escape_formulas: true,
    quoted_match: ";",
    record_delimiter: "windows",
  });
}
