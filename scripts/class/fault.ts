import type { Command } from "commander";
import type { Injected } from "../../engine/doctor/exercises/record.js";
import { type ClassOptions, defineClassVerb, inClass, onEachSeat, type SeatOutcome } from "./common.js";

const load = (): Promise<
  [typeof import("../../engine/doctor/exercises/index.js"), typeof import("../../stacks/running-lab.js")]
> => Promise.all([import("../../engine/doctor/exercises/index.js"), import("../../stacks/running-lab.js")]);

export function register(parent: Command): void {
  const fault = parent.command("fault").description("break-and-fix exercises; `labwright fault list` shows them");

  defineClassVerb(fault, "list", "show what has been injected into each seat").action((options: ClassOptions) =>
    inClass(options, async (room, run) => {
      const [{ injectedInto }, { planFromFile }] = await Promise.all([
        import("../../engine/doctor/exercises/record.js"),
        import("../../engine/lab/load.js"),
      ]);
      return onEachSeat(room, "Look at", run, (file) =>
        Promise.resolve(describe(injectedInto(planFromFile(file).name), "")),
      );
    }),
  );

  defineClassVerb(fault, "inject", "break each seat")
    .argument("[exercise]", "without it, one is drawn at random for each seat")
    .option("--node <node>", "the node to break, by its number in the seat")
    .action((id: string | undefined, options: ClassOptions & { node?: string }) =>
      inClass(options, async (room, run) => {
        const [faults, { machineNamed, requireCluster, runningLab }] = await load();
        if (id) faults.named(id);
        return onEachSeat(room, "Break", run, async (file, context) => {
          const lab = await runningLab(file, context);
          const wish = { id, node: options.node && machineNamed(lab, options.node).name };
          return describe(
            [await faults.inject({ ...requireCluster(lab), machines: lab.machines }, wish, context)],
            "injected ",
          );
        });
      }),
    );

  defineClassVerb(fault, "undo", "take exercises back")
    .argument("[exercise]", "without it, all that are under way")
    .action((id: string | undefined, options: ClassOptions) =>
      inClass(options, async (room, run) => {
        const [faults, { requireCluster, runningLab }] = await load();
        if (id) faults.named(id);
        return onEachSeat(room, "Repair", run, async (file, context) => {
          const lab = await runningLab(file, context);
          return describe(await faults.undo({ ...requireCluster(lab), machines: lab.machines }, id, context), "undid ");
        });
      }),
    );
}

function describe(injected: Injected[], verb: string): SeatOutcome {
  const faults = injected.map(({ id, node }) => ({ id, node }));
  return {
    json: { faults },
    text: faults.length > 0 ? verb + faults.map(({ id, node }) => `${id} (${node})`).join(", ") : "none",
  };
}
