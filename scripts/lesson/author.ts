import { cpSync, existsSync, readdirSync } from "node:fs";
import { EXIT_CODES, messageOf, refusal } from "../../engine/contracts/error.js";
import { count } from "../../engine/contracts/phrases.js";
import { formatTable } from "../../engine/report/format.js";
import { printable } from "../../engine/report/text.js";
import { packagePath } from "../../engine/workstation/paths.js";
import { quoteForUser } from "../../engine/workstation/user-shell.js";
import { confirmation, YES_OPTION, type YesOption } from "../confirm.js";
import { parseDeadline } from "../options.js";
import { saveReport } from "../output-file.js";
import { defineVerb, JSON_OPTION, Verb, type CommonOptions, type Outcome, type Run } from "../verb.js";

type TestOptions = CommonOptions & YesOption & { junit: string; reset: boolean; timeout: number };

export function register(lesson: Verb): void {
  const withoutLab = (name: string, description: string): Verb =>
    lesson
      .command(name)
      .description(description)
      .option(...JSON_OPTION);

  withoutLab("list", "list the lessons that come with Labwright").perform(async () =>
    (await import("./validate.js")).validate(packagePath("lessons")),
  );
  withoutLab("new <folder>", "write a small lesson that works").perform((folder: string) => writeLesson(folder));
  withoutLab("validate <path>", "read a lesson, or all in a folder, with no lab").perform(async (path: string) =>
    (await import("./validate.js")).validate(path),
  );
  defineVerb(lesson, "test <paths...>", "prove that each check fails before its step's solution, and passes after")
    .option("--junit <file>", "where the results go", "labwright-results/lessons.xml")
    .option("--timeout <time>", "how long a check may take to pass", parseDeadline, 120)
    .option("--no-reset", "leave the lab as the lessons leave it, and do not put it back after each")
    .option(YES_OPTION[0], "agree to a new lab, and to the lessons' scripts")
    .perform((paths: string[], options: TestOptions, run: Run) => test(paths, options, run));
}

function writeLesson(folder: string): Outcome {
  try {
    if (existsSync(folder) && readdirSync(folder).length > 0) throw new Error("it is not empty");
    cpSync(packagePath("stacks", "labs", "lesson"), folder, { recursive: true });
  } catch (error) {
    throw refusal("init.unwritable", `Cannot write a lesson to ${folder}: ${messageOf(error)}`, "Name a new folder.");
  }
  const files = readdirSync(folder);
  return {
    json: { path: folder, files },
    text: `Wrote ${files.join(", ")}.\nNext: labwright lesson test ${quoteForUser(folder)}`,
  };
}

async function test(paths: string[], options: TestOptions, run: Run): Promise<Outcome> {
  const [{ findLessons }, { lessonAt, offerLab }, { testLessons }, { suitesAsJunit }] = await Promise.all([
    import("../../engine/lessons/format/find.js"),
    import("./offer.js"),
    import("../../stacks/lessons/test.js"),
    import("../../engine/report/junit.js"),
  ]);
  const { file, junit } = options;
  // So that an earlier run's results cannot stand for this one.
  saveReport(
    junit,
    suitesAsJunit([
      {
        name: "lesson test",
        cases: [{ name: "the run", status: "failed", seconds: 0, message: "It did not finish." }],
      },
    ]),
  );
  const [folders, confirm] = [paths.flatMap((path) => findLessons(path).folders), confirmation(options, run.signal)];
  if (!existsSync(file)) await offerLab(file, await lessonAt(folders[0] ?? ""), confirm, run);
  const suites = await testLessons(folders, { file, confirm, resets: options.reset, seconds: options.timeout }, run);
  saveReport(junit, suitesAsJunit(suites));

  const cases = suites.flatMap(({ name, cases }) => cases.map((one) => ({ lesson: name, ...one })));
  const those = (wanted: string): typeof cases => cases.filter(({ status }) => status === wanted);
  const ok = those("failed").length === 0 && those("passed").length > 0;
  const text = [
    formatTable(cases.map(({ status, lesson, name }) => [status, lesson, name])),
    ...cases.flatMap(({ lesson, name, message }) =>
      message ? printable(`${lesson}, ${name}: ${message}`).replaceAll("\n", "\n  ") : [],
    ),
    `${count(those("passed").length, "step")} proven, ${those("failed").length} failed, and ${count(those("skipped").length, "lesson")} not run. Wrote ${junit}.`,
  ];
  const lessons = suites.map(({ name, cases }) => ({ path: name, steps: cases }));
  return { json: { ok, lessons, junit }, text: text.join("\n\n"), exitCode: ok ? 0 : EXIT_CODES.gate };
}
