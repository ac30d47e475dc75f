// The Rancher of the lab that `register.lab` names.
import type { SeededLab } from "../../engine/addons/index.js";
import { checksumOfCa, fetchCa, frontsOf } from "../../engine/addons/rancher/client.js";
import { rancherPassword } from "../../engine/addons/rancher/password.js";
import { describeTarget } from "../../engine/catalogue.js";
import type { RancherAccess, RancherPlan } from "../../engine/contracts/addons.js";
import { LabError, messageOf, outage } from "../../engine/contracts/error.js";
import type { Context } from "../../engine/contracts/events.js";
import type { Plan } from "../../engine/contracts/plan.js";
import { rancherUrl } from "../../engine/contracts/urls.js";
import { withFleet } from "../../engine/lab/fleet.js";
import { readDeployment } from "../state/deployment.js";

/** So that a lab which is not there is named before a node is changed. */
export async function checkRancherLab({ name, addons }: Plan, context: Context): Promise<void> {
  const wish = addons?.register;
  if (wish && "lab" in wish && wish.lab !== name) await readLab(wish.lab, context);
}

/** Its CA is fetched over that lab's own pinned SSH. */
export async function accessTo(name: string, own: SeededLab, context: Context): Promise<RancherAccess> {
  const lab = name === own.plan.name ? own : await readLab(name, context);
  const rancher = lab.plan.addons?.rancher as RancherPlan;
  const ca = await withFleet(lab, (fleet) =>
    Promise.any(frontsOf(fleet, rancher).map(({ server }) => fetchCa(server, context.signal))),
  ).catch((all: AggregateError) => {
    context.signal.throwIfAborted();
    throw refusal(
      name,
      `The Rancher of the lab ${name} does not answer: ${messageOf(all.errors[0])}`,
      "Run `labwright up` for that lab.",
    );
  });
  const password = { value: rancherPassword(rancher, lab.seed) };
  return { url: String(rancherUrl(lab.plan, {})), caChecksum: checksumOfCa(ca), password };
}

async function readLab(name: string, context: Context): Promise<SeededLab> {
  const deployed = await readDeployment(name, context);
  const lab = deployed?.withAddons;
  if (!lab?.plan.addons?.rancher) {
    const message = deployed
      ? `The lab ${name} has no Rancher that is up.`
      : `No lab called ${name} is up on this machine.`;
    throw refusal(
      name,
      message,
      "Bring that lab up first, or give `register` the `url` and `password` that its `labwright logins` shows.",
    );
  }
  if (!describeTarget(lab.plan)?.onLoopback) return lab;
  throw refusal(
    name,
    `The lab ${name} has a network of its own, which no other lab can reach.`,
    "Put Rancher's container on a spare node of this lab, and name this lab in `register`.",
  );
}

function refusal(subject: string, message: string, fix: string): LabError {
  return outage("register.no-rancher", message, fix, subject);
}
