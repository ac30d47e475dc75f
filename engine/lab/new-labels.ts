import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import type { Mark } from "../contracts/target.js";
import { accountName } from "../workstation/account.js";

export function newMark(lab: string, labId = newId()): Mark {
  return { labId, lab, owner: `${accountName()}@${hostname()}` };
}

export function newId(): string {
  return randomBytes(6).toString("hex");
}
