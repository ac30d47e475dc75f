import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadDistro } from "../engine/catalogue.js";
import { type Context, warn } from "../engine/contracts/events.js";
import type { Plan } from "../engine/contracts/plan.js";
import type { Lab } from "../engine/lab/lab.js";
import { readText } from "../engine/workstation/user-text.js";

/** A cluster that the student has built then serves the verbs as one of ours would. */
export async function withStudentsCluster(deployed: Lab, file: string, context: Context): Promise<Lab> {
  const { plan, machines, endpoints } = deployed;
  const state = plan.cluster.byHand && (await stateBeside(file, plan, context));
  if (!state) return deployed;
  const lab = { plan, machines, endpoints };
  const kubeconfig = (await loadDistro(plan.cluster.kind)).byHand?.kubeconfigIn(state, lab);
  if (!kubeconfig) return deployed;
  return { ...deployed, identity: state, kubeconfig, installation: { ...lab, identity: state, state, kubeconfig } };
}

/** Undefined if there is no such file. */
export async function statePathBeside(file: string, plan: Plan): Promise<string | undefined> {
  const { stateFile } = (await loadDistro(plan.cluster.kind)).connect.layout;
  const path = (plan.cluster.options?.adopt as string | undefined) ?? (stateFile && join(dirname(file), stateFile));
  return path && existsSync(path) ? path : undefined;
}

/** What the installer left when someone ran it by hand. `own` is its path, if not the usual one. */
export async function stateBeside(
  file: string,
  plan: Plan,
  context: Context,
  own?: string,
): Promise<string | undefined> {
  const { layout } = (await loadDistro(plan.cluster.kind)).connect;
  const path = own ?? (await statePathBeside(file, plan));
  if (!path || !existsSync(path)) return undefined;
  try {
    const state = readText(path, Infinity);
    layout.certificatesIn?.(state);
    return state;
  } catch {
    // The parser's own message would quote the file, keys included.
    warn(context, `${path} cannot be read as the installer's state, so the nodes' CA is not compared with it.`);
    return undefined;
  }
}
