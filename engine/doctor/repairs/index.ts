import { loadDistro } from "../../catalogue.js";
import { runTask, type Context } from "../../contracts/events.js";
import { withFleet } from "../../lab/fleet.js";
import { requireDistro, type Lab } from "../../lab/lab.js";
import { inTurnOn } from "../../lab/turn.js";
import { examine } from "../diagnose.js";
import { diagnosisOf, type Diagnosis } from "../judge.js";
import { baselineRepairs } from "./baseline.js";
import { leftoverRepairs } from "./leftovers.js";
import type { Case, Repair } from "./repair.js";
import { serviceRepairs } from "./services.js";
import { staleMemberRepairs } from "./stale-members.js";
import { undoRepairs } from "./undo.js";

export type { Repair };

/** In the order in which they must be made. Changes nothing. */
export function findRepairs(
  lab: Lab,
  { leftovers }: { leftovers: boolean },
  context: Context,
): Promise<{ repairs: Repair[]; diagnosis: Diagnosis }> {
  requireDistro(lab.plan);
  return runTask(context, { phase: "diagnosis", title: "Look for what can be repaired" }, async (context) => {
    const [distro, evidence, drift] = await Promise.all([
      loadDistro(lab.plan.cluster.kind),
      examine(
        lab,
        leftovers ? { purpose: "preflight" } : { purpose: "doctor", gates: "until-explained", thorough: true },
        context,
      ),
      baselineRepairs(lab, context),
    ]);
    const found: Case = { lab, distro, evidence, diagnosis: await diagnosisOf(evidence) };
    const others = leftovers
      ? leftoverRepairs(found)
      : [...serviceRepairs(found), ...staleMemberRepairs(found), ...(distro.doctor?.repairs(found) ?? [])];
    // First, since a service cannot start with the file that stopped it.
    return { repairs: [...undoRepairs(found), ...drift, ...others], diagnosis: found.diagnosis };
  });
}

export function applyRepairs(lab: Lab, repairs: Repair[], context: Context): Promise<void> {
  return inTurnOn(lab.plan.name, context, () =>
    withFleet(lab, async (fleet) => {
      for (const repair of repairs) {
        await runTask(context, { phase: "repair", title: repair.title }, (context) => repair.apply(fleet, context));
      }
    }),
  );
}
