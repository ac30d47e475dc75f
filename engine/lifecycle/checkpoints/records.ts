// A checkpoint exists from the moment that its record does, which is after all of its parts do.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { sortBy, uniqBy } from "es-toolkit/array";
import { z } from "zod";
import { LabError, refusal } from "../../contracts/error.js";
import { home } from "../../lab/home.js";
import { storedPlan } from "../../lab/plan-file.js";
import { offerChoices } from "../../spec/suggest.js";
import { writePrivate } from "../../workstation/private-file.js";

/** A stored format. */
const recordSchema = z.object({
  format: z.literal(1),
  id: z.string().regex(/^[0-9a-f]+$/),
  name: z.string(),
  savedAt: z.iso.datetime(),
  /** The instance ID of each node's machine. */
  instances: z.record(z.string(), z.string()),
  /** A digest of the identity of the cluster that we had installed, if any. */
  cluster: z.string().optional(),
  /** The machines were suspended, and go on from there. */
  hasMemory: z.boolean().optional(),
  /** Without the values of its secrets. */
  plan: storedPlan,
});

export type Checkpoint = z.output<typeof recordSchema>;

/** Oldest first. */
export function readCheckpoints(lab: string): Checkpoint[] {
  // A save that was killed at its very end has left the one that it replaces.
  return uniqBy(allRecords(lab).reverse(), ({ name }) => name).reverse();
}

/** Without a name, the latest. */
export function findCheckpoint(lab: string, name: string | undefined): Checkpoint {
  const all = readCheckpoints(lab);
  const found = name === undefined ? all.at(-1) : all.find((checkpoint) => checkpoint.name === name);
  if (found) return found;
  const names = all.map((checkpoint) => checkpoint.name);
  throw refusal(
    "checkpoint.unknown",
    `The lab ${lab} has no checkpoint${name === undefined ? "" : ` called ${name}`}.`,
    names.length > 0
      ? offerChoices(name ?? "", names)
      : "`labwright checkpoint save` makes one. `labwright recreate` starts the lab afresh.",
    name ?? lab,
  );
}

/** Before the first part is made, so that a killed save leaves nothing that cannot be found. */
export function beginCheckpoint(lab: string, id: string): void {
  writePrivate(pathOf(lab, id, "loose"), "");
}

/** Any other of its name becomes loose. */
export function finishCheckpoint(lab: string, checkpoint: Checkpoint): void {
  writePrivate(pathOf(lab, checkpoint.id, "json"), JSON.stringify(checkpoint, null, 2));
  forgetLoose(lab, checkpoint.id);
  loosen(lab, ({ id, name }) => name === checkpoint.name && id !== checkpoint.id);
}

/** They are no checkpoints any more, and their parts are still to be removed. */
export function loosen(lab: string, chosen: (checkpoint: Checkpoint) => boolean): void {
  for (const { id } of allRecords(lab).filter(chosen)) renameSync(pathOf(lab, id, "json"), pathOf(lab, id, "loose"));
}

export function looseIds(lab: string): string[] {
  return idsOf(lab, "loose").filter((id) => !existsSync(pathOf(lab, id, "json")));
}

export function forgetLoose(lab: string, id: string): void {
  rmSync(pathOf(lab, id, "loose"), { force: true });
}

function allRecords(lab: string): Checkpoint[] {
  return sortBy(
    idsOf(lab, "json").map((id) => readRecord(pathOf(lab, id, "json"))),
    ["savedAt"],
  );
}

function readRecord(path: string): Checkpoint {
  try {
    return recordSchema.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch (cause) {
    const message = `The record of a checkpoint, ${path}, is damaged or from a newer version of Labwright.`;
    const fix = "Restore it, or delete it. The checkpoint's copies then go with the lab.";
    throw new LabError({ category: "input", code: "checkpoint.damaged", subject: path, message, fix }, { cause });
  }
}

function idsOf(lab: string, extension: string): string[] {
  const files = existsSync(home.checkpoints(lab)) ? readdirSync(home.checkpoints(lab)) : [];
  return files.filter((file) => file.endsWith(`.${extension}`)).map((file) => basename(file, `.${extension}`));
}

function pathOf(lab: string, id: string, extension: "json" | "loose"): string {
  return join(home.checkpoints(lab), `${id}.${extension}`);
}
