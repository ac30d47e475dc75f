import { formatTable } from "../../engine/report/format.js";
import { formatTime, oneLine } from "../../engine/report/text.js";
import type { Reaped } from "../../stacks/ci/reap.js";
import type { YesOption } from "../confirm.js";
import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "reap", "list the expired runs and seats of this lab file")
    .option("--all", "also those of other lab files and folders, whoever made them")
    .option("-y, --yes", "destroy them")
    .perform(async (options: CommonOptions & YesOption & { all?: boolean }, run: Run) => {
      const { reap } = await import("../../stacks/ci/reap.js");
      const extent = { remove: Boolean(options.yes), all: Boolean(options.all) };
      const { expired, others, othersExpired, brokenLeases } = await reap(options.file, extent, run);
      const exitCode = expired.find(({ error }) => error)?.error?.exitCode ?? 0;
      const labs = expired.map(({ error, ...lab }) => ({
        ...lab,
        ...(error && { error: { code: error.code, message: oneLine(error.message), fix: error.fields.fix } }),
      }));
      const lines = [
        expired.length > 0
          ? formatTable([["LAB", "OWNER", "EXPIRED", "MACHINES", ""], ...expired.map(rowOf)])
          : `No lab ${options.all ? "" : "of this file "}has expired.`,
        othersExpired > 0 && `Expired labs of other files or folders, which --all takes too: ${othersExpired}`,
        others > 0 && `Labs that have not expired: ${others}`,
        brokenLeases.length > 0 && `Freed the abandoned leases on ${brokenLeases.join(", ")}.`,
        !options.yes && expired.length > 0 && "Nothing was removed. To destroy these, run it again with --yes.",
      ];
      return {
        json: { ok: exitCode === 0, labs, others, othersExpired, brokenLeases },
        text: lines.filter(Boolean).join("\n\n"),
        exitCode,
      };
    });
}

function rowOf({ lab, owner, expires = "", machines, removed, error }: Reaped): string[] {
  return [
    lab,
    owner,
    formatTime(expires),
    `${machines.length}`,
    removed ? "removed" : error ? `stays: ${error.message}` : "",
  ];
}
