import { randomBytes } from "node:crypto";
import { existsSync, linkSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { home, homeFolder } from "../../engine/lab/home.js";
import { projectFolder, readRecord } from "../../engine/lab/record.js";
import { accountEnvironment } from "../../engine/workstation/account.js";
import { WHOLE_TREE } from "../../engine/workstation/busy-files.js";
import { cacheFolder, isSameFolder, packagePath } from "../../engine/workstation/paths.js";
import { makePrivateFolder, writePrivate } from "../../engine/workstation/private-file.js";
import { backendAt, hasDefaultBackend, PROJECT, readableByPulumi } from "./file-backend.js";
import { loggedInBackend } from "./pulumi-files.js";

/** Where a lab's stack is, and the environment in which Pulumi finds it. */
export interface StackLocation {
  stack: string;
  folder: string;
  /** False for a lab that `pulumi up` made: its own program is the one to run. */
  isInline: boolean;
  env: Record<string, string>;
}

export function locateStack(lab: string): StackLocation {
  const inlineFolder = home.project(lab);
  const record = readRecord(lab);
  const { PULUMI_BACKEND_URL, PULUMI_CONFIG_PASSPHRASE, PULUMI_CONFIG_PASSPHRASE_FILE } = process.env;
  const hasPassphrase = PULUMI_CONFIG_PASSPHRASE !== undefined || Boolean(PULUMI_CONFIG_PASSPHRASE_FILE);
  const env: Record<string, string> = {
    // Pulumi starts the provider in another folder, and by `#!/usr/bin/env node`.
    LABWRIGHT_HOME: homeFolder(),
    LABWRIGHT_CACHE: cacheFolder(),
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    PULUMI_SKIP_UPDATE_CHECK: "true",
    ...accountEnvironment(home.pulumi()),
  };
  if (record?.backend) env.PULUMI_BACKEND_URL = readableByPulumi(record.backend);
  if (record?.passphraseFile && PULUMI_CONFIG_PASSPHRASE === undefined) {
    env.PULUMI_CONFIG_PASSPHRASE_FILE = record.passphraseFile;
  }
  const stack = record?.organization && `${record.organization}/${record.project}/${record.stack}`;
  if (record && !isSameFolder(inlineFolder, record.folder)) {
    return { stack: stack ?? record.stack, folder: record.folder, isInline: false, env };
  }

  env.PULUMI_BACKEND_URL ??= readableByPulumi(PULUMI_BACKEND_URL || loggedInBackend() || backendAt(home.backend()));
  if (!hasPassphrase) env.PULUMI_CONFIG_PASSPHRASE_FILE ??= home.passphrase();
  return { stack: stack ?? lab, folder: inlineFolder, isInline: true, env };
}

/** Where a user's project has been deleted, an empty one of its name stands in. Only an update needs the program. */
export async function withProject<T>(lab: string, work: (location: StackLocation) => Promise<T>): Promise<T> {
  const location = locateStack(lab);
  if (location.isInline || projectFolder(location.folder) === location.folder) return work(location);
  const folder = mkdtempSync(join(tmpdir(), "labwright-"));
  try {
    writeFileSync(join(folder, "Pulumi.yaml"), JSON.stringify(projectSettings(readRecord(lab)?.project)));
    return await work({ ...location, folder });
  } finally {
    rmSync(folder, WHOLE_TREE);
  }
}

export function projectSettings(name = PROJECT): { name: string; runtime: "nodejs"; plugins: object } {
  return { name, runtime: "nodejs", plugins: { providers: [{ name: "labwright", path: packagePath("bin") }] } };
}

/** The SDK rewrites this file in place for each operation, so a full disk or a kill can leave it empty. */
export function repairProject({ folder, isInline }: StackLocation): void {
  const file = join(folder, "Pulumi.yaml");
  if (isInline && statSync(file, { throwIfNoEntry: false })?.size === 0)
    writePrivate(file, JSON.stringify(projectSettings()));
}

/** Undefined if there can be no such stack. Only this home writes to the default backend. */
export function folderToReadFrom({ folder, isInline, env }: StackLocation): string | undefined {
  if (!isInline || existsSync(join(folder, "Pulumi.yaml"))) return folder;
  return hasDefaultBackend(env) ? undefined : packagePath("stacks", "project");
}

/** Makes what the default backend needs. Reading a lab makes nothing. */
export function prepareHome({ folder, env }: StackLocation): void {
  for (const path of [home.backend(), folder]) makePrivateFolder(path);
  if (env.PULUMI_CONFIG_PASSPHRASE_FILE !== home.passphrase() || existsSync(home.passphrase())) return;
  const draft = writePrivate(`${home.passphrase()}.${process.pid}`, randomBytes(32).toString("base64url"));
  try {
    // Unlike a rename, a link never replaces the passphrase that a command beside us has just made.
    linkSync(draft, home.passphrase());
  } catch (error) {
    if (!existsSync(home.passphrase())) throw error;
  } finally {
    rmSync(draft);
  }
}
