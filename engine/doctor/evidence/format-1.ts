// Bundles of format 1 tell a timeout from a refusal only by its words.
import { cloneDeepWith } from "es-toolkit";
import { isFailure, unseen } from "../../kubernetes/observation.js";
import { isLateReply } from "./docker.js";
import type { Evidence, RegistryReply } from "./evidence.js";

const NOT_SEEN =
  /the command hangs|exit code undefined|did not finish (with)?in \d|(no reply|no connection|did not answer).* in \d+ s|SSH connection to .* (broke|was closed)|cut off or damaged/;

export function fromFormat1(evidence: Omit<Evidence, "format">): Evidence {
  const { gates, ...rest } = evidence;
  const mark = (value: unknown): unknown => {
    if (isFailure(value)) return NOT_SEEN.test(String(value.error)) ? unseen(value.error) : value;
    const { mustExist, message } = (value ?? {}) as Partial<RegistryReply>;
    return mustExist !== undefined && message && isLateReply(message) ? unseen(message) : undefined;
  };
  return {
    ...cloneDeepWith(rest, mark),
    format: 2,
    gates: Array.isArray(gates)
      ? gates.map((gate) => (gate.status === "fail" && NOT_SEEN.test(gate.summary) ? { ...gate, unseen: true } : gate))
      : gates,
  };
}
