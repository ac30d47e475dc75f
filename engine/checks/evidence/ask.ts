import { randomBytes } from "node:crypto";
import { mapValues } from "es-toolkit";
import { messageOf } from "../../contracts/error.js";
import type { Host } from "../../contracts/host.js";
import { scriptCommand } from "../../host/commands.js";
import type { Failure } from "../observation.js";
import { excerpt } from "../verdicts.js";
import type { Questions } from "./questions.js";

export type Answers = Record<string, string | Failure>;

const QUESTION_SECONDS = 8;
const LONGEST_ANSWER = 64 * 1024;
const TIMED_OUT = ["124", "137"];

// What made one command hang tends to hang the next, so those after it get less time.
const SCRIPT = `
mark=$1 limit=${QUESTION_SECONDS}; shift
for question; do
  answer=$({ timeout -k 1 "$limit" sh -c "$question" 2>&1 </dev/null; echo "$mark$?"; } | tail -c ${LONGEST_ANSWER})
  printf '%s\\n' "$answer"
  case $answer in *"$mark"124 | *"$mark"137) limit=1 ;; esac
done`;

/** One session for all of them. Each has a deadline, and a long answer keeps its end. Never throws. */
export async function ask(host: Host, questions: Questions, signal: AbortSignal): Promise<Answers> {
  const mark = `@${randomBytes(6).toString("hex")}@`;
  const names = Object.keys(questions);
  try {
    const command = scriptCommand(SCRIPT, [mark, ...Object.values(questions)]);
    const { stdout, stderr } = await host.run(command, { signal, timeoutSeconds: QUESTION_SECONDS + names.length + 4 });
    const parts = stdout.split(new RegExp(`${mark}(\\d+)\\n`));
    return mapValues(questions, (_script, name) => {
      const [text = "", exitCode] = parts.slice(2 * names.indexOf(name));
      if (exitCode === "0") return text.trimEnd();
      if (exitCode !== undefined && TIMED_OUT.includes(exitCode)) return { error: "the command hangs" };
      return { error: excerpt(text || stderr) || `exit code ${exitCode}` };
    });
  } catch (error) {
    return mapValues(questions, () => ({ error: messageOf(error) }));
  }
}
