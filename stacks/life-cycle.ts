import type { CheckResult } from "../engine/contracts/check.js";
import { LabError } from "../engine/contracts/error.js";
import { warn, type Context } from "../engine/contracts/events.js";
import type { Plan } from "../engine/contracts/plan.js";
import type { Urls } from "../engine/contracts/urls.js";
import { lossesBetween, refuseImpossibleChange } from "../engine/operations/changes.js";
import { planFromFile } from "../engine/operations/load-lab.js";
import { requireDisk } from "../engine/workstation/capacity.js";
import { homeFolder } from "../engine/workstation/paths.js";
import { ensureProgram } from "../engine/workstation/programs.js";
import {
  readDeployment,
  requireDeployment,
  type Deployment,
  urlsOfDeployment,
} from "../components/state/deployment.js";
import { writeKubeconfig } from "./kubeconfig-file.js";
import { locateStack } from "../components/state/location.js";

const ROOM_FOR_STATE = 20 * 2 ** 20;

/** Returns if the user agrees to what the sentence says, and throws if not. */
export type Confirm = (consequence: string) => Promise<void>;

export interface RunningLab {
  plan: Plan;
  urls: Urls;
  /** The path of the file. */
  kubeconfig?: string;
  checks: CheckResult[];
}

export async function up(file: string, confirm: Confirm, context: Context): Promise<RunningLab> {
  const plan = planFromFile(file);
  const location = locateStack(plan.name);
  for (const warning of plan.warnings) warn(context, warning);
  await requireDisk(homeFolder(), ROOM_FOR_STATE, "the lab's state");
  // Loading Pulumi's SDK takes a second, in which the state is read.
  const [deployed, { updateStack }] = await Promise.all([readDeployment(plan.name, context), loadStack(context)]);
  // Before the question, to which no answer would help.
  if (deployed?.scope) refuseImpossibleChange(deployed.plan, plan);
  const losses = deployed ? lossesBetween(deployed.plan, plan) : [];
  if (losses.length > 0) await confirm(`This change ${losses.join(", ")}. The data there is lost.`);

  await updateStack(location, file, context);
  return describe(plan.name, context);
}

export async function recreate(file: string, confirm: Confirm, context: Context): Promise<RunningLab> {
  const { name } = planFromFile(file);
  // Destroying the lab forgets where its stack is, and it must come back in the same one.
  const location = locateStack(name);
  await destroy(file, confirm, context);
  await (await loadStack(context)).updateStack(location, file, context);
  return describe(name, context);
}

/** Returns the lab's name, and whether there was one to destroy. */
export async function destroy(
  file: string,
  confirm: Confirm,
  context: Context,
): Promise<{ name: string; existed: boolean }> {
  const { name } = planFromFile(file);
  const deployed = await readDeployment(name, context);
  if (!deployed) return { name, existed: false };
  refuseForeign(deployed);
  const nodes = deployed.plan.nodes.map((node) => node.name).join(", ");
  await confirm(`This destroys the lab ${name} on ${nodes}, with all the data in its cluster.`);
  await (await loadStack(context)).destroyStack(locateStack(name), file, context);
  return { name, existed: true };
}

async function describe(lab: string, context: Context): Promise<RunningLab> {
  const deployed = await requireDeployment(lab, context);
  const { plan, installation, gates, addons, registration } = deployed;
  return {
    plan,
    urls: urlsOfDeployment(deployed),
    kubeconfig: installation && (await writeKubeconfig(lab, installation.kubeconfig)),
    checks: [gates, addons, registration].flatMap((proven) => proven?.results ?? []),
  };
}

async function loadStack(context: Context): Promise<typeof import("./lab-stack.js")> {
  await ensureProgram("pulumi", context);
  return import("./lab-stack.js");
}

function refuseForeign({ plan, foreign }: Deployment): void {
  if (foreign.length === 0) return;
  throw new LabError({
    category: "input",
    code: "lab.shared-stack",
    subject: plan.name,
    message: `The stack of ${plan.name} also holds resources that are not the lab's, such as ${foreign[0]}.`,
    fix: "Take the lab out of that program and run `pulumi up`, or destroy everything with `pulumi destroy`.",
  });
}
