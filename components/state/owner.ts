// A home holds one lab of each name, and that lab belongs to the folder of the file that it was last brought up from.
import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { refusal } from "../../engine/contracts/error.js";
import { home } from "../../engine/lab/home.js";
import { lockFileOf } from "../../engine/lab/lock-file.js";
import { isPlanFile } from "../../engine/lab/plan-file.js";
import { projectFolder, readRecord, recordedLabs, writeRecord } from "../../engine/lab/record.js";
import { accountName } from "../../engine/workstation/account.js";
import { isSameFolder } from "../../engine/workstation/paths.js";
import { writePrivate } from "../../engine/workstation/private-file.js";
import { locateStack } from "./location.js";
import { loggedInBackend } from "./pulumi-files.js";

/** Undefined for a lab of a program that reads no file, and for one that has had no `up` since release 0.1. */
export function labFileOf(lab: string): string | undefined {
  return existsSync(home.owner(lab)) ? readFileSync(home.owner(lab), "utf8") : undefined;
}

export function noteLabFile(lab: string, file: string): void {
  if (labFileOf(lab) !== resolve(file)) writePrivate(home.owner(lab), resolve(file));
}

export function labsOfFile(file: string): string[] {
  if (isPlanFile(file)) return [];
  return recordedLabs().filter((lab) => {
    const own = labFileOf(lab);
    return own !== undefined && basename(own) === basename(file) && isSameFolder(dirname(own), dirname(file));
  });
}

/** For a lab that exists. It follows a folder that has moved. */
export function requireOwner(lab: string, file: string): void {
  const own = labFileOf(lab);
  // A seat is told from another lab by its class.
  if (own === undefined || isPlanFile(file) || isSameFolder(dirname(own), dirname(file))) return;
  const moved = movedTo(own, file);
  if (moved) return noteLabFile(lab, moved);
  throw refusal(
    "lab.other-folder",
    isPlanFile(own)
      ? `The name ${lab} is that of a seat or a run, whose plan is in ${dirname(own)}.`
      : `The lab ${lab} belongs to the folder ${dirname(own)}.`,
    `Change \`name\` in ${file}, or run the command in that folder. \`labwright destroy --name ${lab}\` removes that lab. To take it over here, delete ${home.owner(lab)}.`,
    lab,
  );
}

/** Where no file is noted, the lock file is the only sign that `up` has ever run on this one. */
export function refuseStranger(lab: string, file: string): void {
  const isUnclaimed = readRecord(lab) && labFileOf(lab) === undefined && locateStack(lab).isInline;
  if (!isUnclaimed || isPlanFile(file) || existsSync(lockFileOf(file))) return;
  throw refusal(
    "lab.other-folder",
    `A lab ${lab} is up, but ${file} has no lock file beside it, so it may be another folder's.`,
    `If you mean that lab, run \`labwright destroy --name ${lab}\`.`,
    lab,
  );
}

/** All who are logged in to one organization of Pulumi Cloud share its stacks, without having chosen to. */
export function refuseTeammates(lab: string, owner: string | undefined): void {
  const isShared = !process.env.PULUMI_BACKEND_URL && /^https?:/.test(locateStack(lab).env.PULUMI_BACKEND_URL ?? "");
  if (!isShared || readRecord(lab) || owner === undefined || owner.startsWith(`${accountName()}@`)) return;
  throw refusal(
    "lab.other-owner",
    `Your organization on Pulumi Cloud has a lab ${lab} already, which ${owner} made.`,
    `Give yours another \`name\`. To work on theirs, set PULUMI_BACKEND_URL=${loggedInBackend()}.`,
    lab,
  );
}

/** Pulumi finds a project's stack from its folder. */
export function followMovedProject(lab: string, file: string): void {
  const [record, own] = [readRecord(lab), labFileOf(lab)];
  if (!record || projectFolder(record.folder) === record.folder || own === undefined || !movedTo(own, file)) return;
  const folder = projectFolder(dirname(resolve(file)));
  if (folder) writeRecord(lab, { ...record, folder });
}

/** Every `up` leaves a lock file. A move takes it along with the lab file, and a copy or a new folder takes neither away. */
function movedTo(from: string, beside: string): string | undefined {
  if (existsSync(from) || existsSync(lockFileOf(from))) return undefined;
  return [join(dirname(beside), basename(from)), beside].find((file) => existsSync(lockFileOf(file)));
}
