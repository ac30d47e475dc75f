import type { Context } from "../contracts/events.js";
import { holderOf, withLock } from "../workstation/lock.js";
import { makePrivateFolder } from "../workstation/private-file.js";
import { home, homeFolder } from "./home.js";

/** What changes a lab takes turns. */
export async function inTurnOn<T>(lab: string, context: Context, work: () => Promise<T>): Promise<T> {
  makePrivateFolder(homeFolder());
  return withLock(home.labTurn(lab), context, work);
}

/** The ID of the living process whose turn it is, if any. */
export function turnHolder(lab: string): Promise<number | undefined> {
  return holderOf(home.labTurn(lab));
}
