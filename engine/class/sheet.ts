// A spreadsheet, as CSV or .xlsx, read into rows of text.
import { CsvError, parse } from "csv-parse/sync";
import { LabError, messageOf } from "../contracts/error.js";
import { decodeText, readUserBytes } from "../workstation/user-text.js";
import { MOST_CELLS, readWorkbook } from "./workbook.js";

export interface Row {
  /** As the user's editor or spreadsheet counts. */
  number: number;
  cells: string[];
  /** A quote opens in it and never closes, so it is the last. */
  unclosed?: true;
  /** Of text: the further lines of each cell that a quote holds together, by its place and split into cells. */
  swallowed?: Map<number, string[][]>;
  isHidden?: boolean;
}

export interface Sheet {
  /** Only a workbook's have one. */
  name?: string;
  isHidden?: boolean;
  /** The ways to read it: text has one for each delimiter. Blank rows are left out. */
  read(): Promise<Row[][]>;
}

const DELIMITERS = [",", ";", "\t", "|"];
const [ZIP, OLD_EXCEL] = ["504b0304", "d0cf11e0"];

export function openSheets(file: string): Sheet[] {
  const unreadable = (cause: unknown): never => {
    if (cause instanceof LabError) throw cause;
    const message = `Cannot read the roster ${file}: ${messageOf(cause)}`;
    const fix = 'Name a file that was saved as "CSV UTF-8" or as .xlsx, with the roster and little else.';
    throw new LabError({ category: "input", code: "roster.unreadable", subject: file, message, fix }, { cause });
  };
  try {
    const bytes = readUserBytes(file);
    const magic = bytes.toString("hex", 0, 4);
    if (magic === OLD_EXCEL) throw new Error("it is an old or encrypted Excel file");
    if (magic !== ZIP) {
      const readings = fromText(decodeText(bytes)).map(tidyRows);
      return [{ read: () => Promise.resolve(readings) }];
    }
    return readWorkbook(bytes).map(({ name, isHidden, rows }) => ({
      name,
      isHidden,
      read: () => rows().then((all) => [tidyRows(all)], unreadable),
    }));
  } catch (cause) {
    return unreadable(cause);
  }
}

function fromText(text: string): Row[][] {
  if (text.split(/[\n,;\t|]/, MOST_CELLS + 1).length > MOST_CELLS)
    throw new Error(`it has more than ${MOST_CELLS.toLocaleString("en")} cells`);
  const options = { relax_column_count: true, relax_quotes: true, ltrim: true, skip_empty_lines: true };
  return DELIMITERS.map((delimiter) => {
    const rows: Row[] = [];
    let lastLine = 0;
    const keep = (cells: string[], { lines }: { lines: number }): undefined => {
      const further = cells
        .map((cell, place) => [place, cell.split("\n").slice(1)] as const)
        .filter(([, more]) => more.length);
      const swallowed = new Map(further.map(([place, more]) => [place, more.map((line) => line.split(delimiter))]));
      rows.push({
        number: lines - [...swallowed.values()].flat().length,
        cells,
        ...(swallowed.size > 0 && { swallowed }),
      });
      lastLine = lines;
    };
    try {
      parse(text, { ...options, delimiter, record_delimiter: "\n", on_record: keep });
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      const blank = text.split("\n").slice(lastLine).findIndex(Boolean);
      rows.push({ number: lastLine + blank + 1, cells: [], unclosed: true });
    }
    return rows;
  });
}

function tidyRows(rows: Row[]): Row[] {
  return rows
    .map((row) => ({ ...row, cells: row.cells.map(tidy) }))
    .filter((row) => row.unclosed ?? row.cells.some(Boolean));
}

function tidy(cell: string): string {
  return cell
    .normalize()
    .replace(/[\u200b\ufeff]/g, "")
    .replace(/\s+/g, " ")
    .trim();
}
