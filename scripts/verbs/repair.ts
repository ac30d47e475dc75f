import { EXIT_CODES } from "../../engine/contracts/error.js";
import type { Repair } from "../../engine/doctor/repairs/index.js";
import { formatCauses } from "../../engine/report/causes.js";
import { printable } from "../../engine/report/text.js";
import { confirmation, type YesOption } from "../confirm.js";
import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "repair", "show the safe fixes, and make them when confirmed")
    .option("-y, --yes", "make them without asking")
    .option("--dry-run", "only show them")
    .option("--leftovers", "back up and remove what an earlier cluster left on the nodes")
    .perform(async (options: CommonOptions & YesOption & { dryRun?: boolean; leftovers?: boolean }, run: Run) => {
      const { findLab } = await import("../../stacks/find-lab.js");
      const [lab, { applyRepairs, findRepairs }] = await Promise.all([
        findLab(options.file, run),
        import("../../engine/doctor/repairs/index.js"),
      ]);
      const { repairs, diagnosis } = await findRepairs(lab, { leftovers: Boolean(options.leftovers) }, run);
      if (repairs.length === 0) {
        const { ok, causes } = diagnosis;
        const text = ok
          ? "There is nothing to repair."
          : `${formatCauses(causes, process.stdout)}\n\nNo safe repair is known for this.`;
        return { json: { ok, repairs, applied: false, causes }, text, exitCode: ok ? 0 : EXIT_CODES.gate };
      }
      const listing = printable(repairs.flatMap(describe).join("\n"));
      if (options.dryRun) return { json: { repairs, applied: false }, text: listing };
      if (options.yes) console.error(listing);
      await confirmation(options, run.signal)(`These repairs would be made:\n${listing}`);
      await applyRepairs(lab, repairs, run);
      const next = lab.kubeconfig === undefined ? "labwright preflight" : "labwright check --timeout 2m";
      return {
        json: { repairs, applied: true, timings: run.timings() },
        text: `The repairs are made.\n\nNext: ${next}`,
      };
    });
}

function describe({ title, details, deletes, nodes }: Repair): string[] {
  const loss = deletes && [`Deletes ${deletes.what}`, `Backup: ${deletes.backup} on ${nodes.join(", ")}`];
  return [`- ${title}`, ...[...details, ...(loss ?? [])].map((line) => `    ${line}`)];
}
