import { formatTable } from "../../engine/report/format.js";
import { confirmation, YES_OPTION, type YesOption } from "../confirm.js";
import { upOutcome } from "../up-outcome.js";
import { type CommonOptions, defineVerb, type Outcome, type Run, Verb } from "../verb.js";

type Options = CommonOptions & YesOption & { memory?: boolean };

export const MEMORY_OPTION = ["--memory", "on VMware, also save the memory, so that a reset boots nothing"] as const;

const load = (): Promise<typeof import("../../stacks/checkpoints.js")> => import("../../stacks/checkpoints.js");

export function register(program: Verb): void {
  const checkpoint = program.command("checkpoint").description("copies of the whole lab, for `reset`");
  defineVerb(checkpoint, "save", "save every machine, as of one moment")
    .argument("[name]", "by default, the date and time")
    .option(...MEMORY_OPTION)
    .option(...YES_OPTION)
    .perform((name: string | undefined, options: Options, run: Run) => save(name, options, run));
  defineVerb(checkpoint, "list", "list the checkpoints, oldest first").perform((options: CommonOptions, run: Run) =>
    list(options.file, run),
  );
  defineVerb(checkpoint, "delete <name>", "delete a checkpoint")
    .option(...YES_OPTION)
    .perform(async (name: string, options: Options, run: Run) => {
      await (await load()).deleteCheckpoint(options.file, name, confirmation(options, run.signal), run);
      return { json: { checkpoint: name }, text: `The checkpoint ${name} is gone.` };
    });
}

async function save(name: string | undefined, options: Options, run: Run): Promise<Outcome> {
  const { saveCheckpoint } = await load();
  return upOutcome(options, run, async (context) => {
    const lab = await saveCheckpoint(options.file, name, confirmation(options, run.signal), context, options);
    return { ...lab, headline: `Saved the checkpoint ${lab.checkpoint}. \`labwright reset\` goes back to it.` };
  });
}

async function list(file: string, run: Run): Promise<Outcome> {
  const checkpoints = await (await load()).listCheckpoints(file, run);
  const rows = checkpoints.map(({ name, savedAt, nodes, changes, flaw }) => [
    name,
    savedAt,
    nodes.join(","),
    flaw ? `unusable: ${flaw}` : changes.join("; "),
  ]);
  const table = formatTable([["NAME", "SAVED", "NODES", "BESIDE THE LAB NOW"], ...rows]);
  return { json: { checkpoints }, text: rows.length > 0 ? table : "There is none. Next: labwright checkpoint save" };
}
