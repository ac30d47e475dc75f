import type { Token } from "marked";
import { planFromFile } from "../../engine/lab/load.js";
import { commandsIn, type Command } from "../../engine/lessons/page/parse.js";
import { drawPage } from "../../engine/lessons/page/terminal.js";
import { viewOf, type Unfolding } from "../../engine/lessons/page/view.js";
import type { Report } from "../../engine/lessons/progress.js";
import { oneLine, painterFor, printable, type Paint } from "../../engine/report/text.js";
import { currentLesson } from "../../stacks/lessons/session.js";
import type { Outcome } from "../verb.js";

const WIDEST = 100;

interface Shown {
  report: Report;
  commands: Command[];
  draw(paint: Paint, columns: number): string;
}

/** `output` is that of the scripts that have just run. */
export async function pageOutcome(file: string, unfolding: Unfolding, output = ""): Promise<Outcome> {
  const shown = await currentPage(file, unfolding);
  const text = shown.draw(painterFor(process.stdout), Math.min(process.stdout.columns || 80, WIDEST));
  const page = shown.draw((_colour, plain) => plain, WIDEST);
  return { json: { ...shown.report, output, page }, text: [output, text].filter(Boolean).join("\n\n") };
}

export async function currentPage(file: string, unfolding: Unfolding): Promise<Shown> {
  const [plan, { lesson, progress }] = [planFromFile(file), await currentLesson(file)];
  const forwards = new Set<string>();
  const { report, number, step, opens, ...parts } = viewOf({ plan, lesson, progress }, unfolding, {
    selector: "labwright-forward",
    url(node, port) {
      const local = port < 1024 ? port + 8000 : port;
      forwards.add(`${local}:${node}:${port}`);
      return `http://127.0.0.1:${local}`;
    },
  });
  const [intro, body] = [parts.intro.blocks, parts.body.blocks];
  const commands = commandsIn([...intro, ...body], opens);
  const numbers = new Map<Token, number>([...commands.keys()].map((token, at) => [token, at + 1]));

  function draw(paint: Paint, columns: number): string {
    const canvas = { paint, columns, opens, numberOf: (token: Token) => numbers.get(token) };
    const heading = (text: string): string => paint("bold", `${oneLine(text)}\n${"─".repeat(columns)}`);
    const notes = [
      commands.size > 0 && "`labwright lesson shell N` runs the command [N]. Without N, it opens the lesson's shell.",
      forwards.size > 0 && `For the links, keep this running: labwright forward ${[...forwards].join(" ")}`,
      step
        ? `Next: ${commands.size > 0 ? "" : "labwright lesson shell, then "}labwright lesson ${step.checks.length > 0 ? "check" : "next"}`
        : report.maxPoints > 0 && `You have ${report.points} of ${report.maxPoints} points.`,
    ];
    return [
      number === 1 && heading(lesson.title),
      drawPage(intro, canvas),
      step
        ? heading(`Step ${number} of ${lesson.steps.length}: ${step.title}`)
        : number > 1 && heading(`${lesson.title}: finished`),
      drawPage(body, canvas),
      paint("dim", printable(notes.filter(Boolean).join("\n"))),
    ]
      .filter(Boolean)
      .join("\n\n");
  }
  return { report, commands: [...commands.values()], draw };
}
