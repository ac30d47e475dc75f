import type { CauseReport } from "../../contracts/cause.js";
import { RUNTIMES } from "../inspection/errors.js";
import type { Difference, Inspection } from "../inspection/inspection.js";
import { namingError } from "./nearness.js";

/** Whether more than nearness speaks for it. A gate that is only slow must not make a cause of a harmless change. */
export function isBeyondDoubt({ summary }: CauseReport, { differences, errors }: Inspection): boolean {
  const cannotWork = ({ kind, name, how, fault }: Difference): boolean =>
    kind === "unit" ? how === "stopped" && RUNTIMES.includes(name) : Boolean(fault?.startsWith("api."));
  return differences.some(
    (one) => summary.toLowerCase().includes(one.summary.toLowerCase()) && (cannotWork(one) || namingError(one, errors)),
  );
}
