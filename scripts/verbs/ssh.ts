import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "ssh", "open a shell on a node, as the lab user")
    .argument("<node>", "its name, or its number")
    .perform(async (node: string, options: CommonOptions, run: Run) => {
      const { machineNamed, runningLab } = await import("../../stacks/running-lab.js");
      const [lab, { withHosts }] = await Promise.all([
        runningLab(options.file, run),
        import("../../engine/host/hosts.js"),
      ]);
      const machine = machineNamed(lab, node);
      const exitCode = await withHosts([machine], (hosts) => hosts.get(machine.name).shell());
      return { json: { ok: exitCode === 0, exitCode }, text: "", exitCode };
    });
}
