import { existsSync } from "node:fs";
import { formatTable } from "../../engine/report/format.js";
import { type CommonOptions, defineVerb, type Outcome, type Run, Verb } from "../verb.js";

const loadFaults = (): Promise<typeof import("../../engine/doctor/exercises/index.js")> =>
  import("../../engine/doctor/exercises/index.js");

export function register(program: Verb): void {
  const fault = program.command("fault").description("break-and-fix exercises");
  defineVerb(fault, "list", "list the exercises").perform((options: CommonOptions) => list(options.file));
  defineVerb(fault, "inject", "break the lab")
    .argument("[exercise]", "without it, one is drawn at random and not named")
    .option("--node <node>", "the node to break; by default the last that fits")
    .perform((id: string | undefined, options: CommonOptions & { node?: string }, run: Run) =>
      inject(id, options, run),
    );
  defineVerb(fault, "undo", "take an exercise back")
    .argument("[exercise]", "without it, all that are under way")
    .perform((id: string | undefined, options: CommonOptions, run: Run) => undo(id, options.file, run));
}

async function list(file: string): Promise<Outcome> {
  const [{ EXERCISES }, { injectedInto }, { planFromFile }] = await Promise.all([
    loadFaults(),
    import("../../engine/doctor/exercises/record.js"),
    import("../../engine/lab/load.js"),
  ]);
  const injected = existsSync(file) ? injectedInto(planFromFile(file).name) : [];
  const isShown = (id: string): boolean => injected.some((one) => one.id === id && !one.hidden);
  const exercises = EXERCISES.map(({ id, area, does, cause }) => ({ id, area, does, cause, injected: isShown(id) }));
  const hidden = injected.filter((one) => one.hidden).length;
  const rows = exercises.map(({ id, area, does, injected }) => [id, area, does, injected ? "injected" : ""]);
  return {
    json: { exercises, hidden },
    text: `${formatTable(rows)}${hidden ? `\n\nDrawn at random, and under way: ${hidden}` : ""}`,
  };
}

async function inject(id: string | undefined, options: CommonOptions & { node?: string }, run: Run): Promise<Outcome> {
  const { injectFault } = await import("../../stacks/faults.js");
  const injected = await injectFault(options.file, { id, node: options.node }, run);
  const next = "Next: labwright check, then labwright doctor --hint";
  if (injected.hidden) return { json: {}, text: `Something is broken now.\n\n${next}` };
  const shown = await describe(injected);
  return { json: shown.json, text: `Injected ${shown.text}.\n\n${next}` };
}

async function undo(id: string | undefined, file: string, run: Run): Promise<Outcome> {
  const { undoFaults } = await import("../../stacks/faults.js");
  const undone = await Promise.all((await undoFaults(file, id, run)).map(describe));
  const lines = [...undone.map(({ text }) => `Undid ${text}.`), "", "Next: labwright check --timeout 2m"];
  return {
    json: { undone: undone.map(({ json }) => json) },
    text: undone.length > 0 ? lines.join("\n") : "There is nothing to undo.",
  };
}

async function describe({ id, node }: { id: string; node: string }): Promise<Outcome> {
  const nodes = (await loadFaults()).named(id).wholeCluster ? [] : [node];
  return { json: { id, nodes }, text: [id, ...nodes].join(" on ") };
}
