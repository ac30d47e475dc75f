import type { Context } from "../contracts/events.js";
import { hasKubernetes, type Plan } from "../contracts/plan.js";
import { helm, kubectl, pulumi, rke, type ProgramName } from "./programs/definitions.js";
import { provide } from "./programs/provide.js";

const DEFINITIONS = { helm, kubectl, pulumi, rke };

/**
 * The path of an executable whose version fits. Pulumi's is always `<root>/bin/pulumi`. `kubernetes` is the cluster's
 * exact version, which decides kubectl's.
 */
export function ensureProgram(
  name: ProgramName,
  context: Context,
  options: { kubernetes?: string } = {},
): Promise<string> {
  return provide(DEFINITIONS[name](process, options.kubernetes), context);
}

export function ensureKubectl(plan: Plan, context: Context): Promise<string> {
  return ensureProgram("kubectl", context, { kubernetes: kubectlVersionFor(plan) });
}

/** Undefined for the default one. Before 1.18, kubectl could not be told which name a certificate has. */
function kubectlVersionFor(plan: Plan): string | undefined {
  const { kubernetes, version } = plan.cluster;
  if (!kubernetes) return version;
  return hasKubernetes(plan, 18) ? `${kubernetes}.0` : undefined;
}
