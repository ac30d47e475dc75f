import { uniqBy } from "es-toolkit";
import { LabError } from "../contracts/error.js";
import { listOf } from "../spec/suggest.js";
import { openSheets, type Row, type Sheet } from "./sheet.js";
import { bestTable, type Chosen, type Column, holdsEmail, type Mistake, overflows, type Table } from "./table.js";

export interface Person {
  name: string;
  email?: string;
}

export interface Entry extends Person {
  /** The seat that the roster gives them. */
  seat?: number;
}

export const MOST_SEATS = 500;

// A comment, a rule, a sum, a footer, a caption or an empty place.
const NOTE =
  /^(#|[^\p{L}\p{N}]+$|[\d .,:/-]+$|\d{4}-\d\d-\d\dT|.*:$|((grand )?(total|sum|count)|subtotal|exported|generated|printed|points possible|page \d|group \w$|wait(ing)? ?list)\b|(n\/a|tb[acd]|vacant|spare|trainers|instructors|students)$|\d+ (students|participants|attendees|people)\b)/iu;

export interface RosterOptions {
  /** The name of a workbook's sheet. */
  sheet?: string;
  columns?: Chosen;
}

export interface Roster {
  entries: Entry[];
  /** What was left out or taken in, where the user might have meant otherwise. */
  remarks: string[];
}

export async function readRoster(file: string, options: RosterOptions = {}): Promise<Roster> {
  const table = await findTable(file, options);
  if (table.mistakes.length > 0) throw invalid(file, table.mistakes);
  const { header, rows } = table;
  const refuse = ({ number }: Row, message: string, fix: string): LabError =>
    invalid(file, [{ line: number, path: "", message, fix }]);
  const beyond = rows[MOST_SEATS];
  if (beyond)
    throw refuse(beyond, `A class has at most ${MOST_SEATS} seats.`, "Split it, with a lab file for each part.");
  if (rows.length === 0) throw refuse(header, "Nobody is listed below this row.", "Add a row for each student.");
  const entries = rows.map((row) => ({ row, entry: entryIn(row, table) }));
  const mistakes = entries.flatMap(({ row, entry }, index) => {
    const mistake = mistakeIn(row, entry, table) ?? clash(entry, entries.slice(0, index));
    return mistake ? { ...mistake, line: row.number } : [];
  });
  if (mistakes.length > 0) throw invalid(file, mistakes);
  return { entries: entries.map(({ entry }) => entry), remarks: remarksOn(table).map((text) => `${file}: ${text}`) };
}

/** By their addresses, or by their names where one has none. */
export function isSamePerson(one: Person, other: Person): boolean {
  const [a, b] = one.email && other.email ? [one.email, other.email] : [one.name, other.name];
  return a.toLowerCase() === b.toLowerCase();
}

/** A hidden sheet is read only if it is asked for. */
async function findTable(file: string, { sheet: wanted, columns }: RosterOptions): Promise<Table> {
  const all = openSheets(file);
  const names = (sheets: Sheet[]): string =>
    listOf(
      sheets.map(({ name }) => `"${name}"`),
      "and",
    );
  const refusal = (message: string, fix: string): LabError =>
    new LabError({ category: "input", code: "roster.sheet", subject: file, message, fix });
  const isWanted = ({ name, isHidden }: Sheet): boolean =>
    wanted === undefined ? !isHidden : name?.normalize().toLowerCase() === wanted.normalize().toLowerCase();
  if (wanted !== undefined && !all.some(isWanted))
    throw refusal(`${file} has no sheet "${wanted}".`, all[0]?.name ? `It has ${names(all)}.` : "Leave --sheet out.");

  const read: { sheet: Sheet; rows: Row[]; table?: Table }[] = [];
  for (const sheet of all.filter(isWanted)) {
    const readings = await sheet.read();
    read.push({ sheet, rows: readings[0] ?? [], table: bestTable(readings, columns) });
  }
  // A cover sheet may name a contact, and one list may have been copied.
  const holdsPeople = ({ rows, table }: (typeof read)[number]): boolean =>
    table
      ? table.rows.length > 0 && !table.header.cells[0]?.endsWith(":")
      : rows.filter(({ cells }) => holdsEmail(cells)).length > 1;
  const lists = uniqBy(read.filter(holdsPeople), ({ rows }) => JSON.stringify(rows.map(({ cells }) => cells)));
  if (lists.length > 1)
    throw refusal(
      `${file} lists people on the sheets ${names(lists.map(({ sheet }) => sheet))}.`,
      "Choose one with --sheet NAME.",
    );
  const { table, rows } = lists[0] ?? read.find(({ table }) => table) ?? read[0] ?? {};
  if (table) return table;
  const hidden = wanted === undefined ? all.filter(({ isHidden }) => isHidden) : [];
  const more = hidden.length > 0 ? ` Or choose a hidden sheet with --sheet: ${names(hidden)}.` : "";
  throw invalid(file, [noHeader(rows?.[0], columns, more)]);
}

function remarksOn({ title, header, rows, columns }: Table): string[] {
  const hidden = rows.filter(({ isHidden }) => isHidden).map(({ number }) => number);
  const isNameless = columns.name === undefined && columns.first === undefined && columns.last === undefined;
  return [
    ...(title.length > 0 ? [`What stands above the header in row ${header.number} is taken for a title.`] : []),
    ...(hidden.length > 0 ? [`Hidden rows get seats too: ${hidden.join(", ")}. Delete those that should not.`] : []),
    ...(isNameless ? ["No column has a heading for names, so the addresses stand in. --columns can name one."] : []),
  ];
}

function cellIn({ cells }: Row, { columns }: Table, column: Column): string {
  return cells[columns[column] ?? -1] ?? "";
}

function entryIn(row: Row, table: Table): Entry {
  const cell = (column: Column): string => cellIn(row, table, column);
  const name = wholeName(cell("first"), cell("last"), cell("name"));
  const [email, seat] = [cell("email"), cell("seat")];
  return { name: name || email, ...(email && { email }), ...(seat && { seat: Number(seat.replace(",", ".")) }) };
}

/** Beside only one half of a name, "Name" is the other, unless it has both. */
function wholeName(first: string, last: string, name: string): string {
  if (first && last) return `${first} ${last}`;
  const half = first || last;
  const hasBoth = name !== half && ` ${name.replace(",", "")} `.includes(` ${half} `);
  return hasBoth ? name : [first, name, last].filter(Boolean).join(" ");
}

/** A quote that opens in one row and happens to close in a later one makes a cell of all between. */
function swallowsRows({ swallowed }: Row, { header, columns }: Table): boolean {
  const isRow = (cells: string[]): boolean =>
    cells.length >= header.cells.length || (cells.length > 1 && holdsEmail(cells));
  return [...(swallowed ?? [])].some(([place, lines]) => Object.values(columns).includes(place) || lines.some(isRow));
}

function mistakeIn(row: Row, { name, email, seat }: Entry, table: Table): Mistake | undefined {
  if (row.unclosed)
    return { path: "", message: "A quote in this row is never closed.", fix: "Close it, or remove it." };
  if (swallowsRows(row, table))
    return {
      path: "",
      message: "A quote opens in this row and closes in a later one, so the rows between are lost in one cell.",
      fix: "Remove the stray quote, or the line break in that cell.",
    };
  if (/[\p{Cc}\ufffd]/u.test(`${name}${email ?? ""}`))
    return {
      path: "name",
      message: "This row is not UTF-8 text.",
      fix: 'Save the roster as "CSV UTF-8", or as .xlsx.',
    };
  if (overflows(row, table))
    return {
      path: "",
      message: "This row has more cells than the header.",
      fix: "Put quotes around a name that holds the separator.",
    };
  if (!name)
    return {
      path: "name",
      message: "This row has no name and no email address.",
      fix: "Fill one in, or delete the row.",
    };
  if (email && !/^[^\s@]+@[^\s@]+$/.test(email))
    return { path: "email", message: `"${email}" is no email address.`, fix: "Correct it, or leave it empty." };
  if (/^[\d ]+$/.test(name) || (!email && NOTE.test(name)))
    return {
      path: "name",
      message: `"${name}" looks like a note, and not like a student.`,
      fix: "Delete the row, or give it a name and an email address.",
    };
  if (seat === undefined || (Number.isInteger(seat) && seat >= 1 && seat <= MOST_SEATS)) return undefined;
  return {
    path: "seat",
    message: `"${cellIn(row, table, "seat")}" is no seat.`,
    fix: `Write a number from 1 to ${MOST_SEATS}, or leave it empty.`,
  };
}

function clash(entry: Entry, earlier: { row: Row; entry: Entry }[]): Mistake | undefined {
  const twin = earlier.find((other) => isSamePerson(entry, other.entry));
  if (twin)
    return {
      path: "name",
      message: `${entry.name} is in row ${twin.row.number} too.`,
      fix: "Delete one of the rows, or give each its own email address.",
    };
  const rival = earlier.find((other) => entry.seat !== undefined && entry.seat === other.entry.seat);
  return (
    rival && {
      path: "seat",
      message: `Row ${rival.row.number} has seat ${entry.seat} too.`,
      fix: "Give one of them another.",
    }
  );
}

function noHeader(first: Row | undefined, chosen: Chosen | undefined, more: string): Mistake {
  const headings = listOf(
    Object.values(chosen ?? {}).map((heading) => `"${heading}"`),
    "and",
  );
  const fix = chosen
    ? "Write the headings in --columns as the file has them."
    : "Put a row above the students with Name, or First name and Last name, and if you like Email and Seat. For other headings, use --columns name=HEADING.";
  return {
    line: first?.number ?? 1,
    path: "",
    message: !first
      ? "The roster is empty."
      : chosen
        ? `No row has the headings ${headings}.`
        : "No row names the columns.",
    fix: fix + more,
  };
}

function invalid(file: string, mistakes: Mistake[]): LabError {
  return new LabError({
    category: "input",
    code: "roster.invalid",
    subject: file,
    message: `${file} has ${mistakes.length === 1 ? "a mistake" : `${mistakes.length} mistakes`}.`,
    fix: "Correct the roster and try again. Nothing was changed.",
    problems: mistakes.map((mistake) => ({ file, ...mistake })),
  });
}
