import type { Injected } from "../../engine/doctor/exercises/record.js";
import { type Run, Verb } from "../verb.js";
import { type ClassOptions, defineClassVerb, onEachSeat, roomFor, type SeatOutcome } from "./common.js";

/** An exercise that does not exist is refused once, and not for each seat. */
async function load(id: string | undefined): Promise<typeof import("../../stacks/faults.js")> {
  if (id) (await import("../../engine/doctor/exercises/index.js")).named(id);
  return import("../../stacks/faults.js");
}

export function register(parent: Verb): void {
  const fault = parent.command("fault").description("break-and-fix exercises; `labwright fault list` shows them");

  defineClassVerb(fault, "list", "show what has been injected into each seat").perform(
    async (options: ClassOptions, run: Run) => {
      const room = await roomFor(options);
      const [{ injectedInto }, { planFromFile }] = await Promise.all([
        import("../../engine/doctor/exercises/record.js"),
        import("../../engine/lab/load.js"),
      ]);
      return onEachSeat(room, "Look at", run, (file) =>
        Promise.resolve(describe(injectedInto(planFromFile(file).name), "")),
      );
    },
  );

  defineClassVerb(fault, "inject", "break each seat")
    .argument("[exercise]", "without it, one is drawn at random for each seat")
    .option("--node <node>", "the node to break, by its number in the seat")
    .perform(async (id: string | undefined, options: ClassOptions & { node?: string }, run: Run) => {
      const room = await roomFor(options);
      const { injectFault } = await load(id);
      return onEachSeat(room, "Break", run, async (file, context) =>
        describe([await injectFault(file, { id, node: options.node }, context)], "injected "),
      );
    });

  defineClassVerb(fault, "undo", "take exercises back")
    .argument("[exercise]", "without it, all that are under way")
    .perform(async (id: string | undefined, options: ClassOptions, run: Run) => {
      const room = await roomFor(options);
      const { undoFaults } = await load(id);
      return onEachSeat(room, "Repair", run, async (file, context) =>
        describe(await undoFaults(file, id, context), "undid "),
      );
    });
}

function describe(injected: Injected[], verb: string): SeatOutcome {
  const faults = injected.map(({ id, node }) => ({ id, node }));
  return {
    json: { faults },
    text: faults.length > 0 ? verb + faults.map(({ id, node }) => `${id} (${node})`).join(", ") : "none",
  };
}
