import { parseOrigin } from "../options.js";
import { Verb, type Run } from "../verb.js";
import { classOutcome, defineClassVerb, onEachSeat, roomFor, type ClassOptions } from "./common.js";

const NODE = ["<node>", "its number in the seat, or `all`"] as const;

const loadLab = (): Promise<typeof import("../../stacks/running-lab.js")> => import("../../stacks/running-lab.js");

export function register(parent: Verb): void {
  defineClassVerb(parent, "cards", "write a printable card and a folder of keys for each seat")
    .option("-o, --output <folder>", "by default, NAME-cards")
    .option("--portal-url <url>", "where students reach `class portal`; by default, where it last ran", parseOrigin)
    .perform(async (options: ClassOptions & { output?: string; portalUrl?: string }, run: Run) => {
      const room = await roomFor(options);
      const { writeCards } = await import("../../stacks/class/cards.js");
      const { page, results } = await writeCards(
        room,
        { ...options, output: options.output ?? `${room.name}-cards` },
        run,
      );
      const { json, text, exitCode } = classOutcome(room.name, results, (folder) => ({
        json: { folder },
        text: folder,
      }));
      return {
        json: { ...json, page },
        text: page ? `${text}\n\nPrint ${page}, and give each student their own folder.` : text,
        exitCode,
      };
    });

  defineClassVerb(parent, "exec", "run a command as root in each seat, with SEAT and SEAT_OWNER set")
    .argument(...NODE)
    .argument("<command...>", "the command and its arguments, after --")
    .perform(async (node: string, command: string[], options: ClassOptions, run: Run) => {
      const room = await roomFor(options);
      const [{ machinesNamed, runningLab }, { runOnEach }] = await Promise.all([
        loadLab(),
        import("../remote-command.js"),
      ]);
      return onEachSeat(room, "Run in", run, async (file, context, { number, owner }) => {
        const machines = machinesNamed(await runningLab(file, context), node);
        const whole = ["env", `SEAT=${number}`, `SEAT_OWNER=${owner?.name ?? ""}`, ...command];
        const mode = { json: Boolean(options.json), alone: false, signal: context.signal, prefix: `${number} ` };
        const { results, exitCode } = await runOnEach(machines, whole, mode);
        return { json: { results }, text: `exit code ${exitCode}`, exitCode };
      });
    });

  defineClassVerb(parent, "copy", "copy a file or a folder into each seat")
    .argument("<source>", "on this machine")
    .argument(...NODE)
    .argument("[folder]", "where it goes: below the lab user's home, or an absolute path, which root writes", ".")
    .perform(async (source: string, node: string, folder: string, options: ClassOptions, run: Run) => {
      const room = await roomFor(options);
      const [{ machinesNamed, runningLab }, { copyToEach, filesAt }] = await Promise.all([
        loadLab(),
        import("../../engine/host/copy.js"),
      ]);
      const files = filesAt(source);
      return onEachSeat(room, "Copy to", run, async (file, context) => {
        const lab = await runningLab(file, context);
        const machines = machinesNamed(lab, node);
        await copyToEach(machines, files, { folder, user: lab.plan.user }, context.signal);
        const nodes = machines.map(({ name }) => name);
        return {
          json: { nodes, files: files.length },
          text: `${files.length} ${files.length === 1 ? "file" : "files"} on ${nodes.join(", ")}`,
        };
      });
    });
}
