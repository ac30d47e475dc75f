import { closest } from "fastest-levenshtein";
import { requireDeployment } from "../components/state/deployment.js";
import { refusal } from "../engine/contracts/error.js";
import type { Context } from "../engine/contracts/events.js";
import type { Machine } from "../engine/contracts/host.js";
import { type Lab, notUp } from "../engine/lab/lab.js";
import { loadLab } from "../engine/lab/load.js";
import { withStudentsCluster } from "./state-beside.js";

export { requireCluster } from "../engine/lab/lab.js";

/** The lab that a file names, as it was last brought up. */
export async function runningLab(file: string, context: Context): Promise<Lab> {
  return withStudentsCluster(await requireDeployment(loadLab(file), context), file, context);
}

/** By its name, or by what follows the lab's: `2` is `demo-2`. */
export function machineNamed({ plan, machines }: Lab, name: string): Machine {
  const named = (wanted: string): Machine | undefined => machines.find((machine) => machine.name === wanted);
  const found = named(name) ?? named(`${plan.name}-${name}`);
  if (found) return found;
  const names = machines.map((machine) => machine.name);
  throw refusal(
    "node.unknown",
    `The lab ${plan.name} has no machine called ${name}.`,
    names.length > 0 ? `Did you mean ${closest(name, names)}? It has ${names.join(", ")}.` : "Run `labwright up`.",
    name,
  );
}

/** One machine, or `all`. */
export function machinesNamed(lab: Lab, name: string): Machine[] {
  if (name !== "all") return [machineNamed(lab, name)];
  if (lab.machines.length === 0) throw notUp(lab.plan.name, `The machines of ${lab.plan.name} are not up.`);
  return lab.machines;
}
