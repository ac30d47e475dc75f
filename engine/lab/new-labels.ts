import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import type { LabLabels } from "../contracts/target.js";
import { accountName } from "../workstation/account.js";

export function newLabels(lab: string, labId = newId()): LabLabels {
  return { labId, lab, owner: `${accountName()}@${hostname()}` };
}

export function newId(): string {
  return randomBytes(6).toString("hex");
}
