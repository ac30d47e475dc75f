import { formatTable } from "../../engine/report/format.js";
import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "status", "show the lab's machines and URLs").perform(
    async (options: CommonOptions, run: Run) => {
      const { labStatus } = await import("../../stacks/status.js");
      const status = await labStatus(options.file, run);
      if (!status.exists) return { json: status, text: `The lab ${status.name} is not up. Next: labwright up` };
      const nodes = status.nodes.map((node) => [node.name, node.address, node.roles.join(",") || "spare", node.state]);
      const table = formatTable([["NODE", "ADDRESS", "ROLES", "MACHINE"], ...nodes]);
      return { json: status, text: `${table}\n\n${formatTable(Object.entries(status.urls))}` };
    },
  );
}
