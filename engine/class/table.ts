// Finds a roster's header and columns among the rows of a sheet. Where two readings are possible, it takes neither.
import { maxBy, sortBy, uniq, uniqBy } from "es-toolkit";
import type { Problem } from "../contracts/error.js";
import { listOf } from "../spec/suggest.js";
import type { Row } from "./sheet.js";

export const COLUMNS = ["name", "first", "last", "email", "seat"] as const;
export type Column = (typeof COLUMNS)[number];
/** The heading of each, as the user gives them. */
export type Chosen = Partial<Record<Column, string>>;
export type Mistake = Pick<Problem, "line" | "path" | "message" | "fix">;

export interface Table {
  header: Row;
  columns: Partial<Record<Column, number>>;
  /** Those above the header. */
  title: Row[];
  rows: Row[];
  /** What keeps it from being read for sure. */
  mistakes: Mistake[];
}

const words = (text: string): string[] => text.trim().split(/\s+/);
// These may as well head a column of IDs, or stand in a title.
const VAGUE = words("student participant attendee owner teilnehmer");
// As `keyOf` leaves them.
const HEADINGS: Record<Column, string[]> = {
  name: [...words("name fullname displayname studentname participantname nom nombre nome naam"), ...VAGUE],
  first: words("firstname givenname first forename vorname prenom voornaam"),
  last: words(`lastname familyname last surname nachname familienname nomdefamille apellido apellidos cognome sobrenome
    achternaam`),
  email: words("email emailaddress mail emailadresse courriel correo correoelectronico"),
  seat: words("seat seat# seatnumber seatno"),
};
// Columns of capitalised words that are no part of a name.
const OTHER =
  /company|organi[sz]ation|employer|team|group|class|course|role|title|department|city|country|location|status|note|comment|level|track/;
const EMAIL = /[^\s@]+@[^\s@]+\.[^\s@]+/;
const NAME = /^\p{Lu}[\p{L}\p{M}'’.-]*(,? \p{Lu}[\p{L}\p{M}'’.-]*){0,3}$/u;
const ONE_LIST = "Keep one list, with one header above all its students.";
const CHOOSE = 'Name the columns by their headings, as in --columns "first=Given,last=Family,email=Mail".';

/** Of the ways to read one sheet, the one that makes the most of it. Undefined if no row names the columns. */
export function bestTable(readings: Row[][], chosen?: Chosen): Table | undefined {
  const overflowsIn = (table: Table): number => table.rows.filter((row) => overflows(row, table)).length;
  return sortBy(
    readings.flatMap((rows) => tableIn(rows, chosen) ?? []),
    [({ header }) => -headingsIn(header, chosen).length, ({ header }) => -header.cells.length, overflowsIn],
  )[0];
}

export function overflows({ cells }: Row, { header }: Table): boolean {
  return cells.slice(header.cells.length).some(Boolean);
}

export function holdsEmail(cells: string[]): boolean {
  return cells.some((cell) => cell.length < 1000 && EMAIL.test(cell));
}

/** The header is the row with the most headings. */
function tableIn(all: Row[], chosen: Chosen | undefined): Table | undefined {
  const header = maxBy(all, (row) => headingsIn(row, chosen).length);
  if (!header || headingsIn(header, chosen).length < Math.max(Object.keys(chosen ?? {}).length, 1)) return undefined;
  const [title, below] = [all.slice(0, all.indexOf(header)), all.slice(all.indexOf(header) + 1)];
  // Some exports repeat it on every page.
  const isRepeat = (row: Row | undefined): boolean => row?.cells.map(keyOf).join() === header.cells.map(keyOf).join();
  const rows = below.filter((row) => !isRepeat(row));
  const { columns, mistakes } = columnsOf(header, rows, chosen);
  const table = { header, columns, title, rows, mistakes };
  const caption = below.find((row, index) => isRepeat(below[index + 1]) && isCaption(row, table));
  if (caption)
    mistakes.push(
      mistakeAt(caption, `"${caption.cells.join(" ").trim()}" looks like the title of another list.`, ONE_LIST),
    );
  mistakes.push(...secondHeaders(table, chosen));
  if (mistakes.length === 0) mistakes.push(...peopleAbove(table));
  return table;
}

function isCaption({ cells }: Row, { header }: Table): boolean {
  return header.cells.filter(Boolean).length > 1 && cells.filter(Boolean).length === 1 && !holdsEmail(cells);
}

/** Without accents, spaces and dashes. `Student #` stays apart from `Student`. */
function keyOf(heading: string): string {
  return heading
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\(s\)/, "")
    .replace(/[^\p{L}\p{N}#@]/gu, "");
}

function placesOf({ cells }: Row, column: Column, chosen: Chosen | undefined): number[] {
  const known = chosen ? [chosen[column] ?? []].flat().map(keyOf) : HEADINGS[column];
  return cells.flatMap((cell, place) => (cell !== "" && known.includes(keyOf(cell)) ? place : []));
}

/** A seat alone makes no header. */
function headingsIn(row: Row, chosen: Chosen | undefined): Column[] {
  const found = COLUMNS.filter((column) => placesOf(row, column, chosen).length > 0);
  return found.every((column) => column === "seat") ? [] : found;
}

function columnsOf(header: Row, rows: Row[], chosen: Chosen | undefined): Pick<Table, "columns" | "mistakes"> {
  const valuesAt = (place: number): string[] => rows.map(({ cells }) => cells[place] ?? "");
  const quoted = (places: number[]): string =>
    listOf(
      places.map((place) => `"${header.cells[place]}"`),
      "and",
    );
  const [columns, mistakes]: [Table["columns"], Mistake[]] = [{}, []];
  for (const column of COLUMNS) {
    const places = placesOf(header, column, chosen);
    const isOfIds = (place: number): boolean => !chosen && column === "name" && holdsOnlyIds(valuesAt(place));
    const filled = places.filter((place) => valuesAt(place).some(Boolean) && !isOfIds(place));
    const distinct = uniqBy(filled, (place) => valuesAt(place).join("\n"));
    const place = distinct[0] ?? places.find((place) => !isOfIds(place));
    if (place !== undefined) columns[column] = place;
    if (distinct.length > 1) {
      const fix = uniq(distinct.map((place) => keyOf(header.cells[place] ?? ""))).length > 1 ? CHOOSE : ONE_LIST;
      mistakes.push(mistakeAt(header, `The columns ${quoted(distinct)} could each be the ${column}.`, fix));
    }
  }
  const named = [columns.name, columns.first, columns.last].filter((place) => place !== undefined);
  const ids = placesOf(header, "name", chosen);
  if (named.length === 0 && ids.length > 0)
    mistakes.push(mistakeAt(header, `The column ${quoted(ids)} holds numbers or IDs, and no names.`, CHOOSE));

  // Single words under one heading are half of a name if a column of unknown meaning has the other half.
  const [only] = named.length === 1 && !chosen && mistakes.length === 0 ? named : [];
  const isWords = (place: number, pattern: RegExp): boolean => {
    const values = valuesAt(place).filter(Boolean);
    return values.length > 0 && values.filter((value) => pattern.test(value)).length > values.length / 2;
  };
  const halves = (
    only !== undefined && (columns.name === undefined || isWords(only, /^\S+$/)) ? [only - 1, only + 1] : []
  ).filter(
    (place) =>
      !Object.values(columns).includes(place) &&
      !OTHER.test(keyOf(header.cells[place] ?? "")) &&
      header.cells[place] &&
      isWords(place, NAME),
  );
  if (only !== undefined && halves.length > 0)
    mistakes.push(
      mistakeAt(
        header,
        `The columns ${quoted([only, ...halves].sort((a, b) => a - b))} may each hold a part of the name.`,
        CHOOSE,
      ),
    );
  return { columns, mistakes };
}

function holdsOnlyIds(values: string[]): boolean {
  const filled = values.filter(Boolean);
  return filled.length > 0 && filled.every((value) => /^(?:[\d .,-]+|\p{L}{0,3}[-_]?\d{3,}\p{L}?)$/u.test(value));
}

function secondHeaders({ header, title, rows, columns }: Table, chosen: Chosen | undefined): Mistake[] {
  const isHeader = (row: Row): boolean => {
    const headings = uniq([...headingsIn(row, undefined), ...headingsIn(row, chosen)]);
    const nameCell = keyOf(row.cells[columns.name ?? columns.first ?? 0] ?? "");
    const isNamed =
      headings.length > 0 &&
      !VAGUE.includes(nameCell) &&
      [...HEADINGS.name, ...HEADINGS.first.slice(0, 2)].includes(nameCell);
    return !holdsEmail(row.cells) && !row.cells[0]?.endsWith(":") && (headings.length > 1 || isNamed);
  };
  const above = title.slice(0, -1).find(isHeader);
  const [first, second] = above ? [above, header] : [header, rows.find(isHeader)];
  return second ? [mistakeAt(second, `This row is a second header, after that of row ${first.number}.`, ONE_LIST)] : [];
}

/** A list that is sorted with its header has people on both sides of it. */
function peopleAbove({ header, title, columns }: Table): Mistake[] {
  const withEmail = title.find(
    ({ cells }) => columns.email !== undefined && holdsEmail([cells[columns.email] ?? ""]) && !cells[0]?.endsWith(":"),
  );
  const adjoining = title.slice(-2).filter(({ number }, index) => number === header.number - 2 + index);
  const areNames =
    adjoining.length === 2 &&
    adjoining.every(({ cells }) => NAME.test(cells[columns.name ?? columns.first ?? -1] ?? ""));
  const row = withEmail ?? (areNames ? adjoining[0] : undefined);
  if (!row) return [];
  const fix = "Move the header to the top. If the row is a title, delete it.";
  return [mistakeAt(row, `This row looks like a person, and stands above the header in row ${header.number}.`, fix)];
}

function mistakeAt({ number }: Row, message: string, fix: string): Mistake {
  return { line: number, path: "", message, fix };
}
