import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadImporters, importLab as importWith, renderLab } from "../../../engine/import/index.js";
import { labFile, refusal } from "../spec/labs.js";

const sample = (name) => readFileSync(join(import.meta.dirname, "../../support/import", name), "utf8");
export const [CLUSTER, INVENTORY] = ["cluster.yml", "hosts.ini"].map(sample);

const importers = await loadImporters();
export const importLab = (request) => importWith(request, importers);

export const imported = (content, request) => importLab({ file: labFile(content, "ma säisie.yml"), ...request });
export const problemsIn = (content) => refusal(() => imported(content)).problems;
/** All that the command would show. */
export const shown = ({ lab, warnings, gaps }) => [renderLab(lab), ...warnings, ...gaps].join("\n");

export const AS_SAVED = [
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["a BOM", (text) => `\uFEFF${text}`],
  ["UTF-16", (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["comments everywhere", (text) => `# [nodes]\n${text.replace(/(.)$/gm, "$1  # it's “fine”\n#")}`],
];
