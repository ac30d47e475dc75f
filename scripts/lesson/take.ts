import { EXIT_CODES, refusal } from "../../engine/contracts/error.js";
import type { Unfolding } from "../../engine/lessons/page/view.js";
import { confirmation, YES_OPTION, type YesOption } from "../confirm.js";
import { parseCount } from "../options.js";
import { defineVerb, Verb, type CommonOptions, type Outcome, type Run } from "../verb.js";

type Options = CommonOptions & YesOption;

const shown = (): Promise<typeof import("./show.js")> => import("./show.js");
const taking = (): Promise<typeof import("../../stacks/lessons/take.js")> => import("../../stacks/lessons/take.js");

export const START_OPTIONS = {
  step: ["--step <number>", "join at this step: the solutions of those before it are run for you", parseCount],
  restart: ["--restart", "forget how far the lesson has come on this lab"],
} as const;

export function register(lesson: Verb): void {
  defineVerb(lesson, "start <path>", "begin a lesson, or go on with it: a folder, or a name from `lesson list`")
    .option(...START_OPTIONS.step)
    .option(...START_OPTIONS.restart)
    .option(YES_OPTION[0], "agree to a new lab, and to the lesson's scripts")
    .perform(async (path: string, options: Options & { step?: number; restart?: boolean }, run: Run) => {
      const [{ lessonAt, offerLab }, { startLesson }] = await Promise.all([
        import("./offer.js"),
        import("../../stacks/lessons/start.js"),
      ]);
      const [chosen, confirm] = [await lessonAt(path), confirmation(options, run.signal)];
      await offerLab(options.file, chosen, confirm, run);
      const output = await startLesson(options.file, chosen, { ...options, confirm }, run);
      return (await shown()).pageOutcome(options.file, {}, output);
    });

  defineVerb(lesson, "show", "draw the page of the step that you are at")
    .option("--hint", "unfold one more hint")
    .option("--solution", "unfold everything")
    .option("--step <number>", "an earlier step's page", parseCount)
    .perform(async (options: CommonOptions & Unfolding) => (await shown()).pageOutcome(options.file, options));

  defineVerb(lesson, "check", "see whether the step is solved, and why not")
    .option(YES_OPTION[0], "agree to the lesson's scripts")
    .perform(async (options: Options, run: Run) => {
      const verdict = await (
        await taking()
      ).checkCurrent(options.file, { confirm: confirmation(options, run.signal) }, run);
      return verdictOutcome(options.file, verdict);
    });

  defineVerb(lesson, "next", "check the step, and move on if it is solved")
    .option("--skip", "move on even if it is not")
    .option(YES_OPTION[0], "agree to the lesson's scripts")
    .perform(async (options: Options & { skip?: boolean }, run: Run) => {
      const manner = { confirm: confirmation(options, run.signal), skips: options.skip };
      const verdict = await (await taking()).nextStep(options.file, manner, run);
      return verdict.passed
        ? (await shown()).pageOutcome(options.file, {}, verdict.output)
        : verdictOutcome(options.file, verdict);
    });

  defineVerb(lesson, "status", "list the steps, and your points").perform(async (options: CommonOptions) =>
    (await import("./status.js")).statusOutcome(options.file),
  );

  defineVerb(lesson, "retry", "take the lab back to the last step that has a checkpoint")
    .option(...YES_OPTION)
    .perform(async (options: Options, run: Run) => {
      const output = await (
        await taking()
      ).retryStep(options.file, { confirm: confirmation(options, run.signal) }, run);
      return (await shown()).pageOutcome(options.file, {}, output);
    });

  defineVerb(lesson, "shell", "open the shell that lessons expect: root's, on the first node")
    .argument("[number]", "run the page's command with this number instead", parseCount)
    .perform(async (number: number | undefined, options: CommonOptions, run: Run) => shell(options.file, number, run));
}

async function verdictOutcome(file: string, { passed, output }: { passed: boolean; output: string }): Promise<Outcome> {
  const report = await (await import("./status.js")).currentReport(file);
  const isUnchecked = (report.steps[report.step - 1]?.status ?? "unchecked") === "unchecked";
  const verdict = isUnchecked ? "has no check" : passed ? "is solved" : "is not solved yet";
  const next = passed ? "labwright lesson next" : "labwright lesson show --hint";
  const text = [`Step ${report.step} ${verdict}.`, output, `Next: ${next}`].filter(Boolean).join("\n\n");
  const { printable } = await import("../../engine/report/text.js");
  return {
    json: { ok: passed, ...report, output: printable(output) },
    text: printable(text),
    exitCode: passed ? 0 : EXIT_CODES.gate,
  };
}

async function shell(file: string, number: number | undefined, run: Run): Promise<Outcome> {
  const command = number === undefined ? undefined : (await (await shown()).currentPage(file, {})).commands[number - 1];
  if (number !== undefined && !command)
    throw refusal(
      "usage",
      `The page shows no command ${number}.`,
      "`labwright lesson show` has each number in [brackets].",
    );
  const [{ runningLab, machineNamed }, { withHosts }, { quote }, { hostsOf }] = await Promise.all([
    import("../../stacks/running-lab.js"),
    import("../../engine/host/hosts.js"),
    import("../../engine/host/commands.js"),
    import("../../engine/lessons/page/placeholders.js"),
  ]);
  const lab = await runningLab(file, run);
  const machine = machineNamed(lab, hostsOf(lab.plan)[command?.host ?? 0]?.name ?? "");
  const words = command ? ["sudo", "-H", "bash", "-lc", `cd\n${command.text}`] : ["sudo", "-i"];
  const exitCode = await withHosts([machine], (hosts) => hosts.get(machine.name).shell(quote(words)));
  return { json: { ok: exitCode === 0, exitCode }, text: "", exitCode };
}
