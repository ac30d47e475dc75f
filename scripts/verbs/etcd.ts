import { formatTable } from "../../engine/report/format.js";
import { formatBytes } from "../../engine/workstation/capacity.js";
import { confirmation, YES_OPTION, type YesOption } from "../confirm.js";
import { upOutcome } from "../up-outcome.js";
import { type CommonOptions, defineVerb, type Outcome, type Run, Verb } from "../verb.js";

const load = (): Promise<typeof import("../../stacks/maintenance.js")> => import("../../stacks/maintenance.js");

export function register(program: Verb): void {
  const etcd = program.command("etcd").description("snapshots of the cluster's objects");
  defineVerb(etcd, "snapshot", "save a snapshot on every etcd node")
    .argument("[name]", "by default, the date and time")
    .perform(async (name: string | undefined, options: CommonOptions, run: Run) => {
      const snapshot = await (await load()).saveSnapshot(options.file, name, run);
      const text = `Saved the snapshot ${snapshot.name} on ${snapshot.nodes.join(", ")}.`;
      return { json: { snapshot, timings: run.timings() }, text };
    });
  defineVerb(etcd, "list", "list the snapshots, oldest first").perform((options: CommonOptions, run: Run) =>
    list(options.file, run),
  );
  defineVerb(etcd, "restore <name>", "take the cluster's objects back to a snapshot, and prove it healthy")
    .option(...YES_OPTION)
    .perform(async (name: string, options: CommonOptions & YesOption, run: Run) => {
      const { restoreSnapshot } = await load();
      return upOutcome(options, run, async (context) => ({
        ...(await restoreSnapshot(options.file, name, confirmation(options, run.signal), context)),
        headline: `Restored the snapshot ${name}.`,
      }));
    });
}

async function list(file: string, run: Run): Promise<Outcome> {
  const snapshots = await (await load()).listSnapshots(file, run);
  const rows = snapshots.map(({ name, savedAt, bytes, nodes }) => [name, savedAt, formatBytes(bytes), nodes.join(",")]);
  const table = formatTable([["NAME", "SAVED", "SIZE", "NODES"], ...rows]);
  return { json: { snapshots }, text: rows.length > 0 ? table : "There is none. Next: labwright etcd snapshot" };
}
