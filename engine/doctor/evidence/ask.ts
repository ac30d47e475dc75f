import { randomBytes } from "node:crypto";
import { mapValues } from "es-toolkit";
import type { Host } from "../../contracts/host.js";
import { excerpt } from "../../contracts/phrases.js";
import { scriptCommand } from "../../host/commands.js";
import { stretch } from "../../host/pace.js";
import { attempt, type Failure, isFailure, unseen } from "../../kubernetes/observation.js";
import type { Questions } from "./questions.js";
import { Stopwatch } from "./stopwatch.js";

export type Answers = Record<string, string | Failure>;

export const QUESTION_SECONDS = 25;
const TURN_SECONDS = 3;
const SESSION_SECONDS = 35;
const LONGEST_ANSWER = 64 * 1024;
const TIMED_OUT = ["124", "137"];
const COMMAND_SHOWN = 40;

// They take turns, which is lightest. Once one is slow, it and the rest run at once, so that none holds up another.
// The pipeline keeps their answers in order.
const SCRIPT = `
mark=$1 turn=$2 limit=$3; shift 3
now() { time=0; read -r time _ 2>/dev/null </proc/uptime; }
answer() {
  now; start=$time
  text=$({ timeout -k 1 "$1" sh -c "$2" 2>&1 </dev/null; code=$?; now; echo "$mark$code $start $time"; } |
    tail -c ${LONGEST_ANSWER})
}
at_once() {
  [ $# != 0 ] || return 0
  question=$1; shift
  at_once "$@" | {
    answer "$limit" "$question"; printf '%s\\n' "$text"
    while IFS= read -r line; do printf '%s\\n' "$line"; done
  }
}
while [ $# != 0 ]; do
  answer "$turn" "$1"
  case $text in *"$mark"124* | *"$mark"137*) break ;; esac
  printf '%s\\n' "$text"; shift
  # What runs each question can be slow too.
  now; [ $((\${time%.*} - \${start%.*})) -le "$turn" ] || break
done
at_once "$@"`;

/** One session for all of them. Each has a deadline, and a long answer keeps its end. Never throws. */
export async function ask(
  host: Host,
  questions: Questions,
  signal: AbortSignal,
  { stopwatch = new Stopwatch(), seconds = QUESTION_SECONDS } = {},
): Promise<Answers> {
  const mark = `@${randomBytes(6).toString("hex")}@`;
  const names = Object.keys(questions);
  const factor = stretch(host);
  const [turn, limit] = [Math.ceil(TURN_SECONDS * factor), Math.ceil(seconds * factor)];
  const command = scriptCommand(SCRIPT, [mark, String(turn), String(limit), ...Object.values(questions)]);
  const result = await attempt(host.run(command, { signal, timeoutSeconds: seconds + SESSION_SECONDS }));
  if (isFailure(result)) return mapValues(questions, () => unseen(result.error));

  const parts = result.stdout.split(new RegExp(`${mark}(\\d+) (\\S+) (\\S+)\\n`));
  return mapValues(questions, (script, name) => {
    const [text = "", exitCode, start, end] = parts.slice(4 * names.indexOf(name));
    if (exitCode === undefined) return unseen(excerpt(result.stderr) || "the command was not run");
    const isCutOff = TIMED_OUT.includes(exitCode);
    const alone = (): string[] => scriptCommand(SCRIPT, [mark, String(limit), String(limit), script]);
    stopwatch.note(
      `${name} (\`${excerpt(script).slice(0, COMMAND_SHOWN)}…\`)`,
      Number(end) - Number(start),
      isCutOff ? undefined : (signal) => host.run(alone(), { signal }),
    );
    if (exitCode === "0") return text.trimEnd();
    if (isCutOff) return unseen(`the command did not finish in ${limit} s`);
    return { error: excerpt(text) || `exit code ${exitCode}` };
  });
}
