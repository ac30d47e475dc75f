import { withTarget } from "../engine/catalogue.js";
import type { Diagnosis } from "../engine/doctor/judge.js";
import type { Context } from "../engine/contracts/events.js";
import { preflight } from "../engine/doctor/preflight.js";
import { checkSite } from "../engine/doctor/site-preflight.js";
import { deploymentFor } from "../components/state/deployment.js";
import { findLab, planIfLabFile } from "./find-lab.js";

/** Machines that boot an ISO cannot be asked before the install, so their network is. */
export async function preflightLab(file: string, context: Context): Promise<Diagnosis> {
  const plan = planIfLabFile(file);
  if (!plan?.media) return preflight(await findLab(file, context), context);
  const mark = { labId: "not-up", lab: plan.name, owner: "" };
  const bastion = await withTarget(plan.target, mark, ({ media }) => media?.bastion);
  const hasMachines = Boolean((await deploymentFor({ file, plan }, context))?.machines.length);
  return checkSite(plan, { bastion, hasMachines }, context);
}
