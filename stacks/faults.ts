import type { Context } from "../engine/contracts/events.js";
import { inject, named, undo } from "../engine/doctor/exercises/index.js";
import type { Injected } from "../engine/doctor/exercises/record.js";
import { requireCluster } from "../engine/lab/lab.js";
import { machineNamed, runningLab } from "./running-lab.js";

/** `node` is as the user names it. */
export async function injectFault(
  file: string,
  { id, node }: { id?: string; node?: string },
  context: Context,
): Promise<Injected> {
  if (id) named(id);
  const lab = await runningLab(file, context);
  const wish = { id, node: node && machineNamed(lab, node).name };
  return inject({ ...requireCluster(lab), machines: lab.machines }, wish, context);
}

export async function undoFaults(file: string, id: string | undefined, context: Context): Promise<Injected[]> {
  const lab = await runningLab(file, context);
  return undo({ ...requireCluster(lab), machines: lab.machines }, id, context);
}
