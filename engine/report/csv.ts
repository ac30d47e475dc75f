import { stringify } from "csv-stringify/sync";
import { oneLine } from "./text.js";

/** A spreadsheet shows its accents, and runs no cell as a formula. */
export function toCsv(rows: (string | number | undefined)[][]): string {
  const cells = rows.map((row) => row.map((cell) => oneLine(`${cell ?? ""}`)));
  // Where the separator is a semicolon, one in a bare cell would begin another, which could be a formula.
  return stringify(cells, { bom: true, escape_formulas: true, quoted_match: ";", record_delimiter: "windows" });
}
