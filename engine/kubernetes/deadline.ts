import { LabError } from "../contracts/error.js";
import { abortable, type Deadline, withDeadline } from "../host/deadline.js";

/** Ends when the time is up or `signal` aborts, even if `work` ignores the signal that it is handed. */
export function inTime<T>(
  { overrun, ...limit }: Omit<Deadline, "late"> & { overrun: string },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const fix = "Check that the nodes are up, then try again. On slow machines, set LABWRIGHT_PATIENCE=3.";
  const late = (seconds: number): LabError =>
    new LabError({ category: "gate", code: "timeout", message: `${overrun} in ${seconds} s`, fix });
  return withDeadline({ ...limit, late }, (signal) => abortable(work(signal), signal));
}
