// For the verbs that work on a lab's machines without Pulumi.
import { isEqual } from "es-toolkit";
import { requireDeployment } from "../components/state/deployment.js";
import { openTarget } from "../engine/catalogue.js";
import { LabError, refusal } from "../engine/contracts/error.js";
import type { Context } from "../engine/contracts/events.js";
import type { CheckpointStore, Power, Target } from "../engine/contracts/target.js";
import { deriveKeyPair } from "../engine/host/keys.js";
import { type Lab, notUp } from "../engine/lab/lab.js";
import { loadLab } from "../engine/lab/load.js";
import { inTurnOn } from "../engine/lab/turn.js";
import { withStudentsCluster } from "./state-beside.js";

export interface OwnLab {
  file: string;
  deployed: Lab & Required<Pick<Lab, "scope" | "site">>;
  target: Target;
  power: Power;
  store: CheckpointStore;
}

/** These verbs take turns on a lab, and each reads the state when its turn has come. */
export async function inTurn<T>(file: string, context: Context, work: (deployed: Lab) => Promise<T>): Promise<T> {
  const lab = loadLab(file);
  const { name, upstream } = lab.plan;
  if (upstream) {
    const message = `The lab ${name} uses an upstream provider, whose state this verb would leave behind.`;
    const fix = "Use that provider's own means, or make the lab without `upstream`.";
    throw refusal("upstream.unable", message, fix, name);
  }
  return inTurnOn(name, context, async () => work(await requireDeployment(lab, context)));
}

/** `ability` follows "cannot". */
export function withOwnLab<T>(
  file: string,
  ability: string,
  context: Context,
  work: (lab: OwnLab) => Promise<T>,
): Promise<T> {
  return inTurn(file, context, async (stored) => {
    const { plan, scope, site } = stored;
    const target = scope && (await openTarget(plan.target, scope.mark));
    try {
      const { power, checkpoints: store } = target ?? {};
      if (!scope || !target || !power || !store) throw notOurMachines(plan.name, ability);
      if (!site) throw notUp(plan.name, `The machines of ${plan.name} are not up.`);
      const deployed = { ...(await withStudentsCluster(stored, file, context)), scope, site };
      return await work({ file, deployed, target, power, store });
    } finally {
      await target?.close();
    }
  });
}

/** Repairs the way into the lab, as after the workstation's reboot. Returns whether it is no longer where the state says. */
export async function repairSite({ deployed, target }: OwnLab, context: Context): Promise<boolean> {
  const [{ plan }, { seed }] = [deployed, deployed.scope];
  if ((await target.inspectSite(deployed.site, context)).length === 0) return false;
  const keys = { loginKey: deriveKeyPair(seed, "login"), hostKey: deriveKeyPair(seed, "bastion") };
  return !isEqual(await target.ensureSite({ plan, ...keys }, context), deployed.site);
}

function notOurMachines(lab: string, ability: string): LabError {
  return refusal(
    "target.unable",
    `Labwright cannot ${ability} the machines of ${lab}, because it did not make them.`,
    "Use the tools of whatever runs them. `labwright etcd snapshot` saves the cluster's own data.",
    lab,
  );
}
