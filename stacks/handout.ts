// What a student needs to run the installer by hand.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadDistro } from "../engine/catalogue.js";
import { LabError, refusal } from "../engine/contracts/error.js";
import type { Context } from "../engine/contracts/events.js";
import { withFleet } from "../engine/lab/fleet.js";
import { home } from "../engine/lab/home.js";
import { type Lab, notUp } from "../engine/lab/lab.js";
import { writePrivate } from "../engine/workstation/private-file.js";
import { decodeText, readUserBytes } from "../engine/workstation/user-text.js";

export interface Handout {
  /** The installer's file, beside the lab file. */
  file: string;
  /** Present if that file holds the student's own edits. It is where ours is. */
  ours?: string;
  keys: string[];
  command: string;
}

/** The keys stay in the lab's folder, out of the student's repository, and go with the lab. */
export async function handOut(labFile: string, deployed: Lab, context: Context): Promise<Handout> {
  const { plan, baseline } = deployed;
  const byHand = plan.cluster.byHand && (await loadDistro(plan.cluster.kind)).byHand;
  if (!byHand) throw notByHand(plan.name);
  if (!baseline) throw notUp(plan.name, `The nodes of ${plan.name} are not prepared yet.`);

  const keys = new Set<string>();
  const saveKey = (name: string, key: string): string => {
    const path = writePrivate(home.handout(plan.name, name), `${key.trimEnd()}\n`);
    keys.add(path);
    return path;
  };
  const text = await withFleet(deployed, (fleet) => byHand.render(fleet, saveKey, context));
  const [file, ours] = [join(dirname(labFile), byHand.file), home.handout(plan.name, byHand.file)];
  const read = (path: string): string | undefined => (existsSync(path) ? decodeText(readUserBytes(path)) : undefined);
  const isEdited = ![undefined, text, read(ours)].includes(read(file));
  if (!isEdited) writePrivate(file, text);
  writePrivate(ours, text);
  return { file, ...(isEdited && { ours }), keys: [...keys], command: byHand.command };
}

function notByHand(lab: string): LabError {
  return refusal(
    "lab.not-by-hand",
    `The cluster of ${lab} is not left to the student.`,
    "Set `cluster: {kind: rke, byHand: true}` in the lab file, and run `labwright up`.",
    lab,
  );
}
