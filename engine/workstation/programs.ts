import type { Context } from "../contracts/events.js";
import { kubectl, pulumi, rke, type ProgramName } from "./programs/definitions.js";
import { provide } from "./programs/provide.js";

const DEFINITIONS = { kubectl, pulumi, rke };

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
