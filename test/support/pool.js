import { setTimeout as sleep } from "node:timers/promises";
import { snapshot } from "./leftovers.js";
import { expectExit } from "./local-lab.js";

export const refills = () => snapshot().processes.filter(({ command }) => command.includes("pool up --file"));

export const pool = async (user, ...args) => expectExit(await user.labwright(["pool", ...args, "--json"])).json;

export const statesOf = ({ labs }) => labs.map(({ state }) => state);

/** The pool's status, once every refill has ended. */
export async function settled(user) {
  while (refills().length > 0) await sleep(500);
  return pool(user, "status");
}
