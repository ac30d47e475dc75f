import { once } from "node:events";
import { defineVerb, Verb, type CommonOptions, type Run } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "forward", "reach a node's port through 127.0.0.1, until Ctrl-C")
    .argument(
      "<ports...>",
      "[LOCAL:]NODE:PORT. NODE can also be a load balancer's address, and a LOCAL of 0 takes a free port",
    )
    .perform(async (ports: string[], options: CommonOptions, run: Run) => {
      const { parseForward, withForwards } = await import("../../engine/access/forward.js");
      const wishes = ports.map(parseForward);
      const { machineNamed, runningLab } = await import("../../stacks/running-lab.js");
      const lab = await runningLab(options.file, run);
      await withForwards(
        lab,
        wishes,
        (name) => machineNamed(lab, name).name,
        run,
        async (forwards) => {
          const lines = forwards.map(({ url, node, port }) => `${url} leads to ${node}:${port}`);
          run.announce({ json: { forwards }, text: [...lines, "Press Ctrl-C to stop."].join("\n") });
          if (!run.signal.aborted) await once(run.signal, "abort");
        },
      );
      return { json: {}, text: "" };
    });
}
