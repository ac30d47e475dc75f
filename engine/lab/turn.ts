import { join } from "node:path";
import type { Context } from "../contracts/events.js";
import { holderOf, withLock } from "../workstation/lock.js";
import { homeFolder } from "../workstation/paths.js";
import { makePrivateFolder } from "../workstation/private-file.js";

/** What changes a lab takes turns. The lock is not in the lab's folder, which `up` makes and `destroy` removes. */
export async function inTurnOn<T>(lab: string, context: Context, work: () => Promise<T>): Promise<T> {
  makePrivateFolder(homeFolder());
  return withLock(pathOf(lab), context, work);
}

/** The ID of the living process whose turn it is, if any. */
export function turnHolder(lab: string): Promise<number | undefined> {
  return holderOf(pathOf(lab));
}

function pathOf(lab: string): string {
  return join(homeFolder(), `lab-${lab}`);
}
