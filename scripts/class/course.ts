// The verbs of a course's day, each the single lab's on every seat.
import { nameOfNow, requirePlainName } from "../../engine/contracts/names.js";
import type { Classroom } from "../../stacks/class/classroom.js";
import type { Confirm } from "../../stacks/confirm.js";
import { confirmation, YES_OPTION } from "../confirm.js";
import { type Run, Verb } from "../verb.js";
import { type ClassOptions, defineClassVerb, onEachSeat, roomFor } from "./common.js";
import { MEMORY_OPTION } from "../verbs/checkpoint.js";

const loadCheckpoints = (): Promise<typeof import("../../stacks/checkpoints.js")> =>
  import("../../stacks/checkpoints.js");

export function register(parent: Verb): void {
  defineClassVerb(parent, "stop", "shut the seats down").perform(async (options: ClassOptions, run: Run) => {
    const room = await roomFor(options);
    const { stop } = await import("../../stacks/power.js");
    return onEachSeat(room, "Stop", run, (file, context) => stop(file, context).then(() => ({ text: "stopped" })));
  });

  defineClassVerb(parent, "start", "start the seats, and prove them healthy").perform(
    async (options: ClassOptions, run: Run) => {
      const room = await roomFor(options);
      const { start } = await import("../../stacks/power.js");
      return onEachSeat(room, "Start", run, async (file, context) => ({
        json: { checks: (await start(file, context)).checks },
        text: "running",
      }));
    },
  );

  registerCheckpoints(parent.command("checkpoint").description("copies of whole seats, for `class reset`"));

  defineClassVerb(parent, "reset", "take seats back to a checkpoint, and prove them healthy")
    .argument("[name]", "by default, each seat's latest")
    .option(...YES_OPTION)
    .perform(async (name: string | undefined, options: ClassOptions, run: Run) => {
      const room = await roomFor(options);
      const { reset } = await import("../../stacks/reset.js");
      const back = name === undefined ? "the latest checkpoint" : `the checkpoint ${name}`;
      const agreed = await agree(
        room,
        options,
        run,
        (seats) => `This takes ${seats} back to ${back}. All that was done since is lost.`,
      );
      const { withLatestExpiry } = await import("../../stacks/class/expiry.js");
      // A reset takes the marks back too, and then writes the expiry again.
      return onEachSeat(await withLatestExpiry(room, run), "Reset", run, async (file, context) => {
        const { checkpoint, undone, checks } = await reset(file, name, agreed, context);
        return { json: { checkpoint, undone, checks }, text: [`back at ${checkpoint}`, ...undone].join("; ") };
      });
    });
}

function registerCheckpoints(parent: Verb): void {
  defineClassVerb(parent, "save", "save each seat")
    .argument("[name]", "by default, the date and time")
    .option(...YES_OPTION)
    .option(...MEMORY_OPTION)
    .perform(async (wanted: string | undefined, options: ClassOptions & { memory?: boolean }, run: Run) => {
      const room = await roomFor(options);
      const checkpoint = wanted ?? nameOfNow();
      requirePlainName(checkpoint, "a checkpoint");
      const [{ saveCheckpoint }, { askingOnce }] = await Promise.all([
        loadCheckpoints(),
        import("../../stacks/class/each-seat.js"),
      ]);
      const confirm = askingOnce(confirmation(options, run.signal));
      return onEachSeat(room, "Save", run, async (file, context) => {
        const { checks } = await saveCheckpoint(file, checkpoint, confirm, context, options);
        return { json: { checkpoint, checks }, text: `saved ${checkpoint}` };
      });
    });

  defineClassVerb(parent, "list", "list each seat's checkpoints, oldest first").perform(
    async (options: ClassOptions, run: Run) => {
      const room = await roomFor(options);
      const { listCheckpoints } = await loadCheckpoints();
      return onEachSeat(room, "Look at", run, async (file, context) => {
        const checkpoints = await listCheckpoints(file, context);
        return {
          json: { checkpoints },
          text: checkpoints.map(({ name, flaw }) => (flaw ? `${name} (unusable)` : name)).join(", ") || "none",
        };
      });
    },
  );

  defineClassVerb(parent, "delete <name>", "delete a checkpoint of each seat")
    .option(...YES_OPTION)
    .perform(async (checkpoint: string, options: ClassOptions, run: Run) => {
      const room = await roomFor(options);
      const { deleteCheckpoint } = await loadCheckpoints();
      const agreed = await agree(
        room,
        options,
        run,
        (seats) => `This deletes the checkpoint ${checkpoint} of ${seats}.`,
      );
      return onEachSeat(room, "Delete a checkpoint of", run, async (file, context) => {
        await deleteCheckpoint(file, checkpoint, agreed, context);
        return { json: { checkpoint }, text: `deleted ${checkpoint}` };
      });
    });
}

/** Asks once, before any seat is touched. Returns the answer for each of them. */
async function agree(
  room: Classroom,
  options: ClassOptions,
  run: Run,
  consequence: (seats: string) => string,
): Promise<Confirm> {
  const { describeSeats } = await import("../../stacks/class/classroom.js");
  await confirmation(options, run.signal)(consequence(describeSeats(room)));
  return () => Promise.resolve();
}
