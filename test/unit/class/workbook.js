import { groupBy, mapValues } from "es-toolkit";
import { strToU8, zipSync } from "fflate";

const SPREADSHEET = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/** An .xlsx file. `cells` are by address, in the order of rows. An empty one has only a format. */
export function workbookOf(...sheets) {
  const listed = sheets.map(
    ({ name, state = "visible" }, n) => `<sheet name="${name}" sheetId="${n + 1}" state="${state}" r:id="r${n}"/>`,
  );
  const links = sheets.map(
    (_, n) => `<Relationship Id="r${n}" Type="${LINKS}/worksheet" Target="worksheets/${n}.xml"/>`,
  );
  const parts = {
    "xl/workbook.xml": `<workbook ${SPREADSHEET} xmlns:r="${LINKS}"><sheets>${listed.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${links.join("")}</Relationships>`,
    ...Object.fromEntries(sheets.map((sheet, n) => [`xl/worksheets/${n}.xml`, sheetOf(sheet)])),
  };
  return zipSync(mapValues(parts, (text) => strToU8(text)));
}

function sheetOf({ cells, hiddenRows = [] }) {
  const cellOf = ([at, text]) =>
    text ? `<c r="${at}" t="inlineStr"><is><t>${text}</t></is></c>` : `<c r="${at}" s="0"/>`;
  const rows = Object.entries(groupBy(Object.entries(cells), ([at]) => at.replace(/\D+/, ""))).map(
    ([row, own]) =>
      `<row r="${row}" hidden="${Number(hiddenRows.includes(Number(row)))}">${own.map(cellOf).join("")}</row>`,
  );
  return `<worksheet ${SPREADSHEET}><sheetData>${rows.join("")}</sheetData></worksheet>`;
}
