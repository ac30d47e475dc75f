import type { Command } from "commander";
import { defineVerb, perform, type CommonOptions } from "../verb.js";

export function register(program: Command): void {
  defineVerb(program, "ssh", "open a shell on a node, as the lab user")
    .argument("<node>", "its name, or its number")
    .action((node: string, options: CommonOptions) =>
      perform(options, async (run) => {
        const { machineNamed, runningLab } = await import("../../stacks/running-lab.js");
        const [lab, { withHosts }] = await Promise.all([
          runningLab(options.file, run),
          import("../../engine/host/hosts.js"),
        ]);
        const machine = machineNamed(lab, node);
        const exitCode = await withHosts([machine], (hosts) => hosts.get(machine.name).shell());
        return { json: { ok: exitCode === 0, exitCode }, text: "", exitCode };
      }),
    );
}
