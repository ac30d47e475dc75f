import { uniq } from "es-toolkit/array";
import { formatTable } from "../../engine/report/format.js";
import { oneLine } from "../../engine/report/text.js";
import { JSON_OPTION, perform, Verb } from "../verb.js";

export function register(program: Verb): void {
  program
    .command("list")
    .description("show every lab, seat and run of this home, from any folder")
    .option(...JSON_OPTION)
    .action(async (options: { json?: boolean }) => {
      await perform(options, async (run) => {
        const labs = await (await import("../../stacks/list.js")).listLabs(run);
        if (labs.length === 0) return { json: { labs }, text: "There is no lab. Next: labwright init" };
        const rows = labs.map(({ name, target, state, file }) => [name, target ?? "", state, file ?? ""]);
        const reasons = uniq(labs.flatMap(({ reason }) => reason ?? [])).map((reason) => {
          const names = labs.filter((lab) => lab.reason === reason).map(({ name }) => name);
          return oneLine(`${names.join(", ")}: ${reason}`);
        });
        const table = formatTable([["LAB", "TARGET", "STATE", "FILE"], ...rows]);
        return { json: { labs }, text: [table, reasons.join("\n")].join("\n\n") };
      });
      // A connection to a target that never answered would keep the process alive.
      process.stdout.write("", () => setTimeout(() => process.exit(), 200).unref());
    });
}
