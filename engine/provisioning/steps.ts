// The instructor's files and scripts, read from this machine.
import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { codeOf, messageOf, refusal } from "../contracts/error.js";
import type { Context } from "../contracts/events.js";
import type { ProvisioningPlan } from "../contracts/provisioning.js";
import { sha256Of } from "../workstation/checksums.js";
import { readText } from "../workstation/user-text.js";

const MOST_FILES = 2000;

/** `digest` tells one content from another. A node keeps those that it has had. */
export interface FileStep {
  digest: string;
  nodes: string[];
  source: { path: string; sha256: string };
  target: string;
  mode: string;
}

export interface ScriptStep {
  digest: string;
  nodes: string[];
  path: string;
  text: string;
  timeoutSeconds: number;
}

export async function readSteps(
  { files, scripts }: ProvisioningPlan,
  context: Context,
): Promise<{ files: FileStep[]; scripts: ScriptStep[] }> {
  const steps: FileStep[] = [];
  for (const { source, target, mode, nodes } of files)
    for (const name of reading(source, "files", () => filesIn(source))) {
      const path = join(source, name);
      const isProgram = process.platform !== "win32" && (statSync(path).mode & 0o100) > 0;
      const sha256 = await sha256Of(path, context).catch((error: unknown) =>
        reading(path, "files", () => {
          throw error;
        }),
      );
      const step = { target: posix.join(target, ...name.split(sep)), mode: mode ?? (isProgram ? "755" : "644") };
      steps.push({ ...step, nodes, source: { path, sha256 }, digest: digestOf([sha256, step]) });
    }
  const read = scripts.map((script) => ({
    ...script,
    text: reading(script.path, "provision", () => readText(script.path)),
  }));
  // A script that is listed twice runs twice.
  const withDigest = read.map((step, index) => ({
    ...step,
    digest: digestOf([step.text, read.slice(0, index).filter(({ text }) => text === step.text).length]),
  }));
  return { files: steps, scripts: withDigest };
}

/** A file is the one name "" in itself. */
export function filesIn(path: string): string[] {
  if (!statSync(path).isDirectory()) return [""];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" }).filter((name) =>
    statSync(join(path, name)).isFile(),
  );
  if (names.length > MOST_FILES) throw new Error(`it holds more than ${MOST_FILES} files`);
  return names.sort();
}

function reading<T>(path: string, key: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const cause = codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error);
    throw refusal(
      "file.unreadable",
      `Cannot read ${path}, which \`${key}\` names: ${cause}.`,
      "Correct the path. It starts at the lab file's folder.",
      path,
    );
  }
}

function digestOf(parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex");
}
