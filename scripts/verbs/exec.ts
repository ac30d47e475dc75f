import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "exec", "run a command as root on one node or all, and return its exit code")
    .argument("<node>", "its name, 2 for LAB-2, or `all`")
    .argument("<command...>", "the command and its arguments, after --")
    .perform(async (node: string, command: string[], options: CommonOptions, run: Run) => {
      const { machinesNamed, runningLab } = await import("../../stacks/running-lab.js");
      const [lab, { runOnEach }] = await Promise.all([runningLab(options.file, run), import("../remote-command.js")]);
      const mode = { json: Boolean(options.json), alone: node !== "all", signal: run.signal };
      const { results, exitCode } = await runOnEach(machinesNamed(lab, node), command, mode);
      return { json: { ok: exitCode === 0, results }, text: "", exitCode };
    });
}
