import { deploymentFor, isAbandoned, readDeployment } from "../components/state/deployment.js";
import { locateStack, type StackLocation, withProject } from "../components/state/location.js";
import { refuseStranger } from "../components/state/owner.js";
import { openTarget } from "../engine/catalogue.js";
import { LabError, refusal } from "../engine/contracts/error.js";
import type { Context } from "../engine/contracts/events.js";
import type { Lab } from "../engine/lab/lab.js";
import { type LabFile, loadLab } from "../engine/lab/load.js";
import { removePlanFile } from "../engine/lab/plan-file.js";
import { forgetLab, readRecord } from "../engine/lab/record.js";
import { inTurnOn } from "../engine/lab/turn.js";
import type { Confirm } from "./confirm.js";
import { loadStack } from "./update.js";

export interface Destroyed {
  name: string;
  /** Whether there was a lab to destroy. */
  existed: boolean;
}

export function destroy(file: string, confirm: Confirm, context: Context): Promise<Destroyed> {
  const lab = loadOrPointToName(file);
  const { name } = lab.plan;
  return inTurnOn(name, context, async () => {
    const deployed = await deploymentFor(lab, context);
    if (deployed) refuseStranger(name, file);
    await tearDown(deployed, locateStack(name), confirm, context);
    return { name, existed: deployed !== undefined };
  });
}

/** It needs no lab file, no project and, where the machines carry our mark, not even the state. */
export function destroyNamed(name: string, confirm: Confirm, context: Context): Promise<Destroyed> {
  return inTurnOn(name, context, () =>
    withProject(name, async (location) => {
      const deployed = await readDeployment(name, context, location);
      await tearDown(deployed, location, confirm, context);
      const existed = deployed !== undefined || (await sweepByRecord(name, confirm, context));
      removePlanFile(name);
      return { name, existed };
    }),
  );
}

export async function tearDown(
  deployed: Lab | undefined,
  location: StackLocation,
  confirm: Confirm,
  context: Context,
): Promise<void> {
  if (deployed) {
    refuseForeign(deployed);
    await confirm(describeDestruction(deployed.plan.name, deployed.plan.nodes));
  } else if (!(await isAbandoned(location, context))) return;
  await (await loadStack(context)).destroyStack(location, context);
}

/** For a record whose stack is gone: lost, or destroyed from another home. Returns whether machines were left. */
async function sweepByRecord(name: string, confirm: Confirm, context: Context): Promise<boolean> {
  const record = readRecord(name);
  if (!record) return false;
  const target = record.target && record.mark && (await openTarget(record.target, record.mark));
  try {
    const machines = (await target?.list(context)) ?? [];
    if (machines.length > 0) await confirm(describeDestruction(name, machines));
    await target?.sweep(context);
    forgetLab(name, record.keeper);
    return machines.length > 0;
  } finally {
    await target?.close();
  }
}

function describeDestruction(lab: string, nodes: { name: string }[]): string {
  return `This destroys the lab ${lab} on ${nodes.map(({ name }) => name).join(", ")}, with all the data in its cluster.`;
}

function loadOrPointToName(file: string): LabFile {
  try {
    return loadLab(file);
  } catch (cause) {
    if (!(cause instanceof LabError)) throw cause;
    const fix = `${cause.fields.fix} Or find the lab with \`labwright list\`, and run \`labwright destroy --name NAME\`.`;
    throw new LabError({ ...cause.fields, fix }, { cause });
  }
}

function refuseForeign({ plan, foreign = [] }: Lab): void {
  if (foreign.length === 0) return;
  throw refusal(
    "lab.shared-stack",
    `The stack of ${plan.name} also holds resources that are not the lab's, such as ${foreign[0]}.`,
    "Take the lab out of that program and run `pulumi up`, or destroy everything with `pulumi destroy`.",
    plan.name,
  );
}
