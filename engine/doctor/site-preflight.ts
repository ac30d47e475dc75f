// Preflight for a lab that has no machines to ask yet.
import { loadDistro } from "../catalogue.js";
import { type Context, runTask } from "../contracts/events.js";
import type { Login } from "../contracts/host.js";
import type { Plan } from "../contracts/plan.js";
import { withHosts } from "../host/hosts.js";
import { outlineOf } from "./evidence/outline.js";
import { scrub } from "./evidence/scrub.js";
import { type Diagnosis, diagnosisOf } from "./judge.js";
import { passOnWarnings, refuseUnless } from "./preflight.js";

const BASTION = "the bastion";
const TASK = { phase: "preflight", title: "Check the DNS records and the VIPs" } as const;

/** `hasMachines` means that the VIPs may be the lab's own. */
export function checkSite(
  plan: Plan,
  site: { bastion?: Login; hasMachines: boolean },
  context: Context,
): Promise<Diagnosis> {
  return runTask(context, TASK, (context) => examineSite(plan, site, context));
}

export function requireSite(plan: Plan, bastion: Login | undefined, context: Context): Promise<void> {
  return runTask(context, TASK, async (context) => {
    const diagnosis = await examineSite(plan, { bastion, hasMachines: false }, context);
    passOnWarnings(diagnosis, context);
    refuseUnless(diagnosis, "Preflight failed, so no machine was made.", context);
  });
}

async function examineSite(
  plan: Plan,
  { bastion, hasMachines }: { bastion?: Login; hasMachines: boolean },
  { signal }: Context,
): Promise<Diagnosis> {
  const { connect, media } = await loadDistro(plan.cluster.kind);
  const lab = await outlineOf({ plan, machines: [], endpoints: {}, awaitsBaseline: true }, connect.layout);
  return withHosts(bastion ? [{ name: BASTION, login: bastion }] : [], async (hosts) => {
    const from = bastion && hosts.get(BASTION);
    // So that a bastion that is down is told as that, and not as a fault of DNS.
    await from?.hostKey({ signal });
    const found = await media?.observeSite(plan, { from, hasMachines }, signal);
    signal.throwIfAborted();
    const takenAt = new Date().toISOString();
    return diagnosisOf(scrub({ format: 2, purpose: "site", takenAt, lab, nodes: {}, ...found }));
  });
}
