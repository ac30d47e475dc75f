// The one reader of the text files that people save.
import { readFileSync, statSync } from "node:fs";
import { codeOf, LabError, messageOf } from "../contracts/error.js";

const MOST_MEGABYTES = 10;
// Notepad's "Unicode" and PowerShell's `>` write these.
const ENCODINGS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

export function readUserBytes(file: string, mostMegabytes = MOST_MEGABYTES): Buffer {
  if (statSync(file).size > mostMegabytes * 1e6) throw new Error(`it is larger than ${mostMegabytes} MB`);
  return readFileSync(file);
}

/** With line feeds, and without the BOM. A file that has none is UTF-8. */
export function decodeText(bytes: Buffer): string {
  return new TextDecoder(ENCODINGS[bytes.toString("hex", 0, 2)]).decode(bytes).replace(/\r\n?/g, "\n");
}

/** For a caller with an error of its own. What this throws has a message that can follow "Cannot read FILE: ". */
export function readText(file: string, mostMegabytes?: number): string {
  const text = decodeText(readUserBytes(file, mostMegabytes));
  const garbled = text.search(/[\0\uFFFD]/);
  if (garbled < 0) return text;
  throw new Error(`it is not UTF-8 text, from line ${text.slice(0, garbled).split("\n").length} on. Save it as UTF-8.`);
}

/** `ifMissing` is the cause and the fix. */
export function readUserText(file: string, ifMissing?: { message: string; fix: string }): string {
  try {
    return readText(file);
  } catch (error) {
    const refusal = { category: "input", subject: file } as const;
    if (ifMissing && codeOf(error) === "ENOENT") throw new LabError({ ...refusal, code: "lab.missing", ...ifMissing });
    const message = `Cannot read ${file}: ${messageOf(error)}`;
    throw new LabError({ ...refusal, code: "lab.unreadable", message, fix: "Name a text file that you may read." });
  }
}
