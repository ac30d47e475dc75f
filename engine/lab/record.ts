import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "es-toolkit/util";
import { refusal } from "../contracts/error.js";
import type { Plan } from "../contracts/plan.js";
import type { LabLabels } from "../contracts/target.js";
import { WHOLE_TREE } from "../workstation/busy-files.js";
import { isSameFolder } from "../workstation/paths.js";
import { writePrivate } from "../workstation/private-file.js";
import { withoutValues } from "../workstation/secrets.js";
import { home } from "./home.js";
import { pulumiRun } from "./pulumi-run.js";

/** Where a lab's stack is, so that the verbs find a lab that `pulumi up` made. A stored format. */
export interface LabRecord {
  format: 1;
  project: string;
  stack: string;
  /** On Pulumi Cloud. Without it, Pulumi would look in the user's default one. */
  organization?: string;
  /** The folder of the Pulumi project. */
  folder: string;
  /** Absent where the project or Pulumi's default decides. */
  backend?: string;
  passphraseFile?: string;
  /** The URN of the resource whose deletion ends the lab. */
  keeper: string;
  /** With these two, the machines can be found without the state. Records of 0.1 have neither. */
  target?: Plan["target"];
  /** Absent where the machines carry none. */
  mark?: LabLabels;
  /** Absent for a lab that 0.1 made, which gets the services and tools only where its file asks. */
  hasDefaults?: true;
}

export function recordedLabs(): string[] {
  const names = existsSync(home.labs()) ? readdirSync(home.labs()) : [];
  return names.filter((name) => existsSync(home.record(name))).sort();
}

export function readRecord(lab: string): LabRecord | undefined {
  return existsSync(home.record(lab)) ? (JSON.parse(readFileSync(home.record(lab), "utf8")) as LabRecord) : undefined;
}

/** A record that cannot be read is for the verbs to name, and not for the plan. */
export function predatesDefaults(lab: string): boolean {
  const [error, record] = attempt(() => readRecord(lab));
  return error !== null || (record !== undefined && !record?.hasDefaults);
}

/** For the provider. */
export function recordLab({ name: lab, target }: Pick<Plan, "name" | "target">, urn: string, mark?: LabLabels): void {
  const [stack = "", project = ""] = urn.replace(/^urn:pulumi:/, "").split("::");
  const known = readRecord(lab);
  const run = pulumiRun();
  const folder = projectFolder(run.folder) ?? run.folder;
  const backend = run.env.PULUMI_BACKEND_URL || undefined;
  // Two projects that `init` wrote for one name differ in nothing else.
  const isTwin = known && known.backend !== backend && existsSync(known.folder) && !isSameFolder(known.folder, folder);
  if (known && (known.project !== project || known.stack !== stack || isTwin)) {
    throw refusal(
      "lab.name-taken",
      `The lab ${lab} already belongs to the stack ${known.project}/${known.stack}, in ${known.folder}.`,
      `Give this one another name, or run \`labwright destroy --name ${lab}\`. If that stack is gone, delete ${home.record(lab)}.`,
      lab,
    );
  }
  writeRecord(lab, {
    format: 1,
    project,
    stack,
    organization: known?.organization,
    folder,
    backend,
    passphraseFile: run.env.PULUMI_CONFIG_PASSPHRASE_FILE || undefined,
    keeper: known?.keeper ?? urn,
    target,
    mark: mark ?? known?.mark,
    hasDefaults: known ? known.hasDefaults : true,
  });
}

/** For the program, since only it is told. Every other backend has the one organization of this name. */
export function noteOrganization(lab: string, organization: string): void {
  const record = readRecord(lab);
  if (record && organization !== "organization" && record.organization !== organization)
    writeRecord(lab, { ...record, organization });
}

export function writeRecord(lab: string, record: LabRecord): void {
  writePrivate(home.record(lab), JSON.stringify(withoutValues(record), null, 2));
}

/** Removes the lab's folder, with its kubeconfig and logs. */
export function forgetLab(lab: string, urn: string): void {
  if (readRecord(lab)?.keeper === urn) rmSync(home.lab(lab), WHOLE_TREE);
}

/** The nearest one, from that folder up. */
export function projectFolder(folder: string): string | undefined {
  if (["yaml", "yml", "json"].some((extension) => existsSync(join(folder, `Pulumi.${extension}`)))) return folder;
  return dirname(folder) === folder ? undefined : projectFolder(dirname(folder));
}
