import { LineCounter, parseAllDocuments } from "yaml";
import { LabError, messageOf, type Problem, refusal } from "../contracts/error.js";
import { readText } from "../workstation/user-text.js";

// A bundle of CRDs can be many times the size of any lab file.
const MOST_MEGABYTES = 200;

export interface YamlFile {
  text: string;
  /** Without the empty ones. */
  documents: { value: unknown; line: number }[];
}

/** Only to find its mistakes early. Helm and kubectl get the text. */
export function readYamlFile(file: string): YamlFile {
  const text = readOrRefuse(file);
  const lineCounter = new LineCounter();
  const documents = parseAllDocuments(text, {
    merge: true,
    uniqueKeys: false,
    lineCounter,
    prettyErrors: false,
  }).flatMap((document) => {
    const [error] = document.errors;
    if (error) {
      const { line, col: column } = lineCounter.linePos(error.pos[0]);
      throw badFile(file, { line, column, message: `${error.message}.`, fix: "Correct the YAML there." });
    }
    const { line } = lineCounter.linePos(document.contents?.range[0] ?? 0);
    try {
      const value: unknown = document.toJS();
      return value === null ? [] : [{ value, line }];
    } catch (cause) {
      throw badFile(file, { line, message: `${messageOf(cause)}.`, fix: "Correct the YAML from there on." });
    }
  });
  return { text, documents };
}

export function badFile(file: string, problem: Omit<Problem, "file" | "path">): LabError {
  return new LabError({
    category: "input",
    code: "file.invalid",
    subject: file,
    // Pulumi shows the message and the fix alone.
    message: `${file}:${problem.line} has a mistake: ${problem.message}`,
    fix: problem.fix,
    problems: [{ file, path: "", ...problem }],
  });
}

function readOrRefuse(file: string): string {
  try {
    return readText(file, MOST_MEGABYTES);
  } catch (error) {
    const fix = "Correct the path, which starts at the lab file's folder.";
    throw refusal("file.unreadable", `Cannot read ${file}: ${messageOf(error)}`, fix, file);
  }
}
