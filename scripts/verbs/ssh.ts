import { defineVerb, Verb, type CommonOptions, type Run } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "ssh", "open a shell on a node, or run a command there, as the lab user")
    .argument("<node>", "its name, or 2 for LAB-2")
    .argument("[command...]", "a command for that shell, as ssh takes it")
    .perform(async (node: string, command: string[], options: CommonOptions, run: Run) => {
      const { machineNamed, runningLab } = await import("../../stacks/running-lab.js");
      const [lab, { withHosts }] = await Promise.all([
        runningLab(options.file, run),
        import("../../engine/host/hosts.js"),
      ]);
      const machine = machineNamed(lab, node);
      const exitCode = await withHosts([machine], (hosts) =>
        hosts.get(machine.name).shell(command.join(" ") || undefined),
      );
      return { json: { ok: exitCode === 0, exitCode }, text: "", exitCode };
    });
}
