// What the library that reads the cells does not tell: which sheets and rows are hidden, and how large a sheet is.
import { posix } from "node:path";
import { DOMParser, type Element } from "@xmldom/xmldom";
import { strFromU8, unzipSync, zipSync } from "fflate";

/** Rows times columns, up to the last that hold anything. */
export const MOST_CELLS = 1_000_000;
const MOST_UNPACKED_MEGABYTES = 60;
const LARGEST_INDEX_BYTES = 1e6;
const EXCELS_ROWS = 2 ** 20;
// The start of a row or a cell, and whether it is closed at once.
const TAG = /<(?:\w+:)?(row|c)\b([^<>]*?)(\/>|><\/(?:\w+:)?c>|>)/g;

export interface WorkbookSheet {
  name: string;
  isHidden: boolean;
  rows(this: void): Promise<{ number: number; cells: string[]; isHidden: boolean }[]>;
}

export function readWorkbook(bytes: Buffer): WorkbookSheet[] {
  const parts = unpack(bytes);
  const elementsIn = (path: string, name: string): Element[] => {
    const part = parts[path];
    if (!part || part.length > LARGEST_INDEX_BYTES) throw new Error("it is no workbook of Excel");
    return [
      ...new DOMParser({ onError() {} }).parseFromString(strFromU8(part), "text/xml").getElementsByTagNameNS("*", name),
    ];
  };
  const links = elementsIn("xl/_rels/workbook.xml.rels", "Relationship");
  return elementsIn("xl/workbook.xml", "sheet").flatMap((sheet) => {
    const id = [...sheet.attributes].find(({ localName }) => localName === "id")?.value;
    const link = links.find((one) => one.getAttribute("Id") === id);
    const part = parts[posix.resolve("/xl", link?.getAttribute("Target") ?? "").slice(1)];
    const name = sheet.getAttribute("name") ?? "";
    // A chart can be a sheet too.
    if (!part || !link?.getAttribute("Type")?.endsWith("/worksheet")) return [];
    const rows: WorkbookSheet["rows"] = async () => {
      const hidden = survey(name, strFromU8(part));
      const { readSheet } = await import("read-excel-file/node");
      // The library gets only what has been measured.
      const data = await readSheet(Buffer.from(zipSync(parts, { level: 0 })), name);
      return data.map((cells, index) => ({
        number: index + 1,
        cells: cells.map(textOf),
        isHidden: hidden.has(index + 1),
      }));
    };
    return { name, isHidden: /hidden/i.test(sheet.getAttribute("state") ?? ""), rows };
  });
}

function unpack(bytes: Buffer): Record<string, Uint8Array> {
  let total = 0;
  return unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (!/\.(xml|rels)$/.test(name)) return false;
      total += originalSize;
      if (total > MOST_UNPACKED_MEGABYTES * 1e6)
        throw new Error(`it unpacks to more than ${MOST_UNPACKED_MEGABYTES} MB`);
      return true;
    },
  });
}

/** Throws if the sheet is too large. Returns the numbers of its hidden rows. */
function survey(sheet: string, xml: string): Set<number> {
  const hidden = new Set<number>();
  let [row, column, lastRow, lastColumn] = [0, 0, 0, 0];
  for (const [, tag, attributes = "", end] of xml.matchAll(TAG)) {
    const [, letters = "", digits] = /\br=["']([A-Z]*)(\d+)/.exec(attributes) ?? [];
    row = digits ? Number(digits) : row + Number(tag === "row");
    column =
      tag === "row" ? 0 : [...letters].reduce((sum, letter) => sum * 26 + parseInt(letter, 36) - 9, 0) || column + 1;
    if (tag === "row" && /\bhidden=["'](1|true)/.test(attributes)) hidden.add(row);
    if (tag === "c" && end === ">") [lastRow, lastColumn] = [Math.max(lastRow, row), Math.max(lastColumn, column)];
    if (lastRow * lastColumn > MOST_CELLS || row > EXCELS_ROWS)
      throw new Error(
        `the sheet "${sheet}" reaches to ${letters ? `the cell ${letters}` : "row "}${row}, and so has more than ${MOST_CELLS.toLocaleString("en")} cells. Delete what is that far out.`,
      );
  }
  return hidden;
}

function textOf(cell: unknown): string {
  return cell instanceof Date ? cell.toISOString() : `${(cell as string | null) ?? ""}`;
}
