// Every lab of this home, from its record and one look at each place where labs are.
import { groupBy } from "es-toolkit";
import pLimit from "p-limit";
import { type LabRecord, readRecord, recordedLabs, writeRecord } from "../engine/lab/record.js";
import { labFileOf } from "../components/state/owner.js";
import { hasInventory, hasGivenMachines, openInventory, withTarget } from "../engine/catalogue.js";
import { messageOf } from "../engine/contracts/error.js";
import type { Inventory } from "../engine/contracts/inventory.js";
import type { Context } from "../engine/contracts/events.js";
import type { Plan } from "../engine/contracts/plan.js";
import type { MachineStatus, LabLabels } from "../engine/contracts/target.js";
import { patience } from "../engine/workstation/patience.js";
import { isSecret, redact } from "../engine/workstation/secrets.js";

const ANSWER_SECONDS = 8;
const STATES_AT_ONCE = 4;

export interface ListedLab {
  name: string;
  /** Null where none is known. */
  file: string | null;
  target: string | null;
  state: "running" | "stopped" | "missing" | "unknown";
  /** Why the state is unknown. */
  reason?: string;
}

/** What finds a lab's machines. */
interface Whereabouts {
  name: string;
  target?: Plan["target"];
  mark?: LabLabels;
  reason?: string;
}

type Seen = MachineStatus[] | { reason: string };

export async function listLabs(context: Context): Promise<ListedLab[]> {
  const labs = await pLimit(STATES_AT_ONCE).map(recordedLabs(), (name) => whereaboutsOf(name, context));
  const seen = new Map<string, Seen>();
  const marked = labs.flatMap(({ name, target, mark }) => (target && mark ? { name, target, mark } : []));
  const inventories = await Promise.all(marked.map(({ target, mark }) => inventoryOf(target, mark)));
  const places = groupBy(
    marked.map((lab, index) => ({ ...lab, inventory: inventories[index] })),
    ({ name, inventory }) => (inventory ? `place ${inventory.place}` : `lab ${name}`),
  );
  await Promise.all(
    Object.values(places).map(async (together) => {
      const [{ target, mark, inventory }] = together as [(typeof together)[number]];
      const found = await soon(context, async (context) => {
        if (inventory) return inventory.survey(context).finally(() => inventory.close());
        return [{ mark, machines: await withTarget(target, mark, (alone) => alone.list(context)) }];
      }).catch((error: unknown) => ({ reason: redact(messageOf(error)) }));
      const byId = new Map(Array.isArray(found) ? found.map((lab) => [lab.mark.labId, lab.machines]) : []);
      for (const lab of together) seen.set(lab.name, Array.isArray(found) ? (byId.get(lab.mark.labId) ?? []) : found);
    }),
  );
  context.signal.throwIfAborted();
  return labs.map(({ name, target, reason = "Labwright did not make its machines." }) => ({
    name,
    file: labFileOf(name) ?? null,
    target: target?.kind ?? null,
    ...stateOf(seen.get(name) ?? { reason }, target),
  }));
}

async function whereaboutsOf(name: string, context: Context): Promise<Whereabouts> {
  let record: LabRecord | undefined;
  try {
    record = readRecord(name);
    if (record?.target && !lacksSecret(record.target)) return { name, target: record.target, mark: record.mark };
    const [{ readDeployment }, { withProject }] = await Promise.all([
      import("../components/state/deployment.js"),
      import("../components/state/location.js"),
    ]);
    const deployed = await soon(context, (context) => withProject(name, (at) => readDeployment(name, context, at)));
    if (!deployed) return { name, reason: "Its stack is gone." };
    const found = { target: deployed.plan.target, mark: deployed.scope?.mark };
    // So that the state of a lab of 0.1 is read only once.
    const latest = readRecord(name);
    if (latest && !latest.target) writeRecord(name, { ...latest, ...found });
    return { name, ...found };
  } catch (error) {
    return { name, target: record?.target, reason: redact(messageOf(error)) };
  }
}

/** A record holds no secret that was given to Pulumi. */
function lacksSecret(settings: unknown): boolean {
  if (isSecret(settings)) return "value" in settings;
  return typeof settings === "object" && settings !== null && Object.values(settings).some(lacksSecret);
}

async function inventoryOf(target: Plan["target"], mark: LabLabels): Promise<Inventory | undefined> {
  return hasInventory({ target }) ? openInventory(target, mark) : undefined;
}

function stateOf(seen: Seen, target: Plan["target"] | undefined): Pick<ListedLab, "state" | "reason"> {
  if (!Array.isArray(seen)) return { state: "unknown", reason: seen.reason };
  if (seen.some(({ running }) => running)) return { state: "running" };
  // From here, a host that is off looks the same as one that we cannot reach.
  if (target && hasGivenMachines({ target })) return { state: "unknown", reason: "None of its hosts answers." };
  return { state: seen.length > 0 ? "stopped" : "missing" };
}

/** Not all that a target does can be interrupted, so this does not wait for the work to notice. */
async function soon<T>({ signal }: Context, work: (context: Context) => Promise<T>): Promise<T> {
  const [seconds, overdue] = [ANSWER_SECONDS * patience(), new AbortController()];
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(() => reject(new Error(`No answer within ${seconds} s.`)), seconds * 1000);
  });
  try {
    return await Promise.race([work({ signal: AbortSignal.any([signal, overdue.signal]), emit() {} }), deadline]);
  } finally {
    clearTimeout(timer);
    overdue.abort();
  }
}
