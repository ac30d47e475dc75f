// A lab file that names another vCenter or datacenter. Either the place has a new name, or the lab's machines would be
// made again there, and the old ones stranded.
import { describeTarget, withTarget } from "../catalogue.js";
import { refusal } from "../contracts/error.js";
import type { Context } from "../contracts/events.js";
import type { Plan } from "../contracts/plan.js";
import type { LabLabels } from "../contracts/target.js";

/** Asks the targets only if such a setting has changed. */
export async function refuseStranding(old: Plan, next: Plan, mark: LabLabels, context: Context): Promise<void> {
  const keys = (describeTarget(old)?.placeSettings ?? []).filter((key) => old.target[key] !== next.target[key]);
  if (keys.length === 0) return;
  const found = await machinesAt(next, mark, context);
  const missing = old.nodes.map(({ name }) => name).filter((name) => !found.includes(name));
  if (missing.length === 0) return;
  // Beside others that are there, one that is missing was deleted, unless the old place still shows it.
  const left = found.length === 0 ? missing : await machinesAt(old, mark, context).catch((): string[] => []);
  context.signal.throwIfAborted();
  const stranded = missing.filter((name) => left.includes(name));
  if (stranded.length === 0) return;
  const changes = keys.map((key) => `target.${key} from ${String(old.target[key])} to ${String(next.target[key])}`);
  throw refusal(
    "lab.cannot-move",
    `The lab ${old.name} cannot change ${changes.join(" and ")}: ${stranded.join(", ")} ${stranded.length === 1 ? "is" : "are"} not there, and would be left behind.`,
    "Undo the edit. To move the lab, run `labwright recreate`, which deletes it and its data where it is now.",
    keys.map((key) => `target.${key}`).join(", "),
  );
}

async function machinesAt({ target: settings }: Plan, mark: LabLabels, context: Context): Promise<string[]> {
  return (await withTarget(settings, mark, (target) => target.list(context))).map(({ name }) => name);
}
