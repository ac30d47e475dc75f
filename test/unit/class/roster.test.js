import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { readRoster } from "../../../engine/class/roster.js";
import { makeLab } from "../../support/lab.js";
import { workbookOf } from "./workbook.js";

const folder = mkdtempSync(join(tmpdir(), "roster-"));
afterAll(() => rmSync(folder, { recursive: true }));

function readWhole(content, options) {
  writeFileSync(join(folder, "roster.csv"), content);
  return readRoster(join(folder, "roster.csv"), options);
}
const read = async (content, options) => (await readWhole(content, options)).entries;
const namesIn = async (content, options) => (await read(content, options)).map(({ name }) => name);
const refusalOf = (content, options) => read(content, options).then(expect.unreachable, (error) => error.fields);

const CLEAN = 'name,email\nZoë Müller,zoe@example.test\n"Ng, Wei",wei@example.test\n=1+1,\n';
const PEOPLE = [
  { name: "Zoë Müller", email: "zoe@example.test" },
  { name: "Ng, Wei", email: "wei@example.test" },
  { name: "=1+1" },
];

test.each(
  Object.entries({
    clean: CLEAN,
    semicolons: "name;email\nZoë Müller;zoe@example.test\nNg, Wei;wei@example.test\n=1+1;\n",
    tabs: "name\temail\nZoë Müller\tzoe@example.test\nNg, Wei\twei@example.test\n=1+1\t\n",
    "a BOM and CRLF": `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`,
    "UTF-16": Buffer.from(`\ufeff${CLEAN}`, "utf16le"),
    "a title": `Student,\nRancher course; "March",\n\n${CLEAN}`,
    "blank rows": CLEAN.replaceAll("\n", "\n,\n\n"),
    "decomposed accents": CLEAN.normalize("NFD"),
    "other headings": CLEAN.replace("name,email", " FULL NAME ,E-Mail Address"),
    "more columns": 'id,email,,name\n1,zoe@example.test,,Zoë\u00a0Müller \n2,wei@example.test,x,"Ng, Wei"\n3,,,=1+1',
    "two columns of names": 'First name,Name,email\nZoë,Müller,zoe@example.test\n"Ng,",Wei,wei@example.test\n=1+1,,',
  }),
)("a roster with %s gives the same people", async (_, content) => {
  expect(await read(content)).toEqual(PEOPLE);
});

test("so does a workbook with a cover sheet and a title", async () => {
  expect((await readRoster(join(import.meta.dirname, "roster.xlsx"))).entries).toEqual(PEOPLE);
});

test("a comma in the only column is part of the name", async () => {
  expect(await read("Name\nNg, Wei\nAna\n")).toEqual([{ name: "Ng, Wei" }, { name: "Ana" }]);
});

test.each([
  ["no header", "\nAna\nBo\n", 2, "No row names the columns"],
  ["nobody", "Course\nname\n", 2, "Nobody is listed"],
  ["another encoding", Buffer.from("name\nAna\nZoë\n", "latin1"), 3, "not UTF-8"],
  ["a bare separator", "name,email\n\nNg, Wei,wei@example.test\n", 3, "more cells"],
  ["a person twice", "name,email\nAna,a@example.test\nAnna,A@example.test\n", 3, "in row 2 too"],
  ["a seat twice", "name,seat\nAna,2\nBo,2.0\n", 3, "Row 2 has seat 2"],
  ["no such seat", "name,seat\nAna,front\n", 2, '"front" is no seat'],
  ["swapped cells", "name,email\na@example.test,Ana\n", 2, "no email address"],
  ["a total", "name,email\nAna,\nTotal: 1,\n", 3, "looks like a note"],
  ["a rule", "name\nAna\n-----\n", 3, "looks like a note"],
  ["an open quote", 'name,email\nAna,\n"Bo,b@example.test\nCy,\n', 3, "quote"],
  [
    "a quote that a later row closes",
    'name,email,note\nAna,,"15 inch\nBo,b@example.test,\nCy,,13"\n',
    2,
    "rows between",
  ],
  ["the same, in the only column", 'name\n"Ana\nBo\nCy"\n', 2, "rows between"],
  [
    "a fuller header below",
    "Name,Email\nAna,a@example.test\n\nFirst name,Last name,Email\nCy,W,\n",
    4,
    "second header",
  ],
  ["a plainer header below", "Name,Email\nAna,a@example.test\n\nFull name,\nCy,\n", 4, "second header"],
  ["a second list", "Name,Email\nAna,a@example.test\nCoaches,\nName,Email\nCy,\n", 3, "another list"],
  ["its header sorted in", "Ana,a@example.test\nName,Email\nZoë,z@example.test\n", 1, "above the header"],
  ["the same, with names alone", "Ana Silva\nBo\nName\nZoë\n", 1, "above the header"],
  ["two lists side by side", "Name,,Name\nAna,,Bo\n", 1, "could each be the name"],
  ["two columns that may be the student", "Owner,Participant\nAna,Bo\n", 1, '"Owner" and "Participant"'],
  ["half a name in an unknown column", "Imię;Name\nJan;Kowalski\nEwa;Nowak\n", 1, '"Imię" and "Name"'],
  ["only IDs", "Student\nS10023\nS10024\n", 1, "no names"],
  ["a count below", "Name\nAna\n1\n", 3, "looks like a note"],
  ["a caption", "Name\nAna\nWaiting list:\nBo\n", 3, "looks like a note"],
  ["too many people", `Name\n${"Ana\n".repeat(501)}`, 502, "at most 500"],
])("a roster with %s is refused, with the row", async (_, content, line, message) => {
  const error = await read(content).catch((error) => error);
  expect(error.fields).toMatchObject({
    category: "input",
    problems: [{ line, message: expect.stringContaining(message) }],
  });
});

test.each([
  ["Student #,Name\n10023,Ana Silva\n"],
  ["Student,Name\nS10023,Ana Silva\n"],
  ["Vorname;Name\nAna;Silva\n"],
  ["Nom;Prénom\nSilva;Ana\n"],
  ["Name,Surname\nAna,Silva\n"],
  ["Name,First name\nAna Silva,Ana\n"],
  ["Name,Role\nAna Silva,Student\n"],
  ['Name,Note\nAna Silva,"needs\na projector"\n'],
])("%j gives the whole name", async (content) => expect(await namesIn(content)).toEqual(["Ana Silva"]));

test("--columns settles what is unclear, and a title is mentioned", async () => {
  const columns = { first: "imię", last: "Name" };
  expect(await readWhole("Kurs\n\nImię;Name\nJan;Kowalski\n", { columns })).toEqual({
    entries: [{ name: "Jan Kowalski" }],
    remarks: [expect.stringContaining("row 3 is taken for a title")],
  });
  expect((await refusalOf("Name\nAna\n", { columns })).problems[0].message).toContain('"imię" and "Name"');
});

describe("a workbook", () => {
  const [OLD, NEW] = ["Old One", "Ana Silva"].map((name) => ({ A1: "Name", A2: name }));

  test("gives the people of its visible sheet, or of the one asked for", async () => {
    const book = workbookOf({ name: "März", state: "hidden", cells: OLD }, { name: "April", cells: NEW });
    expect([await namesIn(book), await namesIn(book, { sheet: "märz" })]).toEqual([["Ana Silva"], ["Old One"]]);
    expect((await refusalOf(book, { sheet: "May" })).fix).toBe('It has "März" and "April".');
  });

  test("with two lists asks for --sheet", async () => {
    expect(await refusalOf(workbookOf({ name: "A", cells: OLD }, { name: "B", cells: NEW }))).toMatchObject({
      message: expect.stringContaining('"A" and "B"'),
      fix: expect.stringContaining("--sheet"),
    });
  });

  test("keeps the person of a hidden row and says so, and ignores far cells that are only formatted", async () => {
    const book = workbookOf({ name: "A", cells: { ...NEW, A3: "Bo", XFD1048576: "" }, hiddenRows: [3] });
    expect(await readWhole(book)).toEqual({
      entries: [{ name: "Ana Silva" }, { name: "Bo" }],
      remarks: [expect.stringContaining("Hidden rows get seats too: 3")],
    });
  });

  test.for([[{ XFD1048576: "x" }], [{ XFD3: "x", A900000: "x" }]])(
    "with %j is refused under a heap of 512 MiB",
    async ([far], { onTestFinished }) => {
      const lab = await makeLab({ name: "demo" });
      onTestFinished(lab.remove);
      writeFileSync(join(lab.folder, "far.xlsx"), workbookOf({ name: "A", cells: { ...NEW, ...far } }));
      const env = { NODE_OPTIONS: "--max-old-space-size=512" };
      const { exitCode, stderr } = await lab.labwright(["class", "plan", "--roster", "far.xlsx"], { env });
      expect([exitCode, stderr]).toEqual([2, expect.stringContaining("more than 1,000,000 cells")]);
    },
  );
});
