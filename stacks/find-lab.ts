import { isEqual } from "es-toolkit";
import { deploymentFor } from "../components/state/deployment.js";
import { withTarget } from "../engine/catalogue.js";
import { codeOf } from "../engine/contracts/error.js";
import type { Context } from "../engine/contracts/events.js";
import type { Plan } from "../engine/contracts/plan.js";
import { type Lab, notUp } from "../engine/lab/lab.js";
import { FOREIGN_FILE, planFromFile } from "../engine/lab/load.js";
import { stateFileOf } from "../engine/spec/foreign.js";
import { stateBeside, withStudentsCluster } from "./state-beside.js";

/** The lab that a file names, however far it has come. Machines that the user has need no `up` at all. */
export async function findLab(file: string, context: Context): Promise<Lab> {
  const planned = planIfLabFile(file);
  if (!planned) return foreignLab(file, context);
  const stored = await deploymentFor({ file, plan: planned }, context);
  const deployed = stored && (await withStudentsCluster(stored, file, { ...context, emit() {} }));
  const isWhole = deployed?.plan.nodes.every(({ name }) => deployed.machines.some((machine) => machine.name === name));
  const lab = deployed && isWhole ? ours(deployed, planned) : await givenMachines(planned);
  if (lab.plan.cluster.version === undefined) return lab;
  return { ...lab, identity: lab.identity ?? (await stateBeside(file, lab.plan, context)) };
}

/** Undefined for the file of another tool. */
export function planIfLabFile(file: string): Plan | undefined {
  try {
    return planFromFile(file);
  } catch (error) {
    if (codeOf(error) === FOREIGN_FILE) return undefined;
    throw error;
  }
}

/** It is never taken for one of our labs, whatever its name. */
async function foreignLab(file: string, context: Context): Promise<Lab> {
  const { planForeignFile } = await import("../engine/import/foreign-lab.js");
  const foreign = await planForeignFile(file, context);
  const lab = await givenMachines(foreign.plan);
  const identity = await stateBeside(file, foreign.plan, context, stateFileOf(file));
  return { ...lab, machines: foreign.withKeys(lab.machines), identity };
}

/** Until a cluster is installed, the file says what it should be, as long as it names the same nodes. */
function ours(deployed: Lab, planned: Plan): Lab {
  const names = ({ nodes }: Plan): string[] => nodes.map(({ name }) => name);
  const followsFile = !deployed.installation && isEqual(names(planned), names(deployed.plan));
  return followsFile ? { ...deployed, plan: planned } : deployed;
}

async function givenMachines(plan: Plan): Promise<Lab> {
  const mark = { labId: "not-up", lab: plan.name, owner: "" };
  const machines = await withTarget(plan.target, mark, (target) => target.givenMachines?.(plan));
  if (!machines) throw notUp(plan.name, `The machines of ${plan.name} are not up.`);
  return { plan, machines, endpoints: {}, awaitsBaseline: true };
}
