import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { LabError, refusal } from "../contracts/error.js";
import { type Context, runTask } from "../contracts/events.js";
import { endOf } from "../host/commands.js";
import type { Tool } from "../kubernetes/tools.js";
import { pastWebhook, UNANSWERED_WEBHOOK } from "../kubernetes/webhook.js";
import { valueAt } from "../spec/paths.js";
import { retryTransient } from "../workstation/http.js";
import { badFile, readYamlFile } from "./user-files.js";

export interface Manifest {
  file: string;
  text: string;
  digest: string;
}

// A kind or a namespace that the same file, or the chart before it, has only just made.
const TOO_EARLY = /no matches for kind|namespaces "[^"]*" not found/;

/** A folder's files come in the order of their names. */
export function readManifests(paths: string[]): Manifest[] {
  return paths.flatMap(filesAt).flatMap((file) => {
    const { text, documents } = readYamlFile(file);
    for (const { value, line } of documents) {
      const missing = ["apiVersion", "kind"].find((key) => typeof valueAt(value, [key]) !== "string");
      if (missing)
        throw badFile(file, {
          line,
          message: `This object has no ${missing}.`,
          fix: "Add it, or take the file out of `manifests`.",
        });
    }
    return documents.length > 0 ? [{ file, text, digest: createHash("sha256").update(text).digest("hex") }] : [];
  });
}

/** Leaves alone what an earlier run has applied, so that what students have changed since stays. */
export async function applyManifests(
  kubectl: Tool,
  manifests: Manifest[],
  applied: string[],
  context: Context,
): Promise<void> {
  for (const { file, text } of manifests.filter(({ digest }) => !applied.includes(digest))) {
    await runTask(context, { phase: "addons", title: `Apply ${basename(file)}` }, (context) =>
      applyText(kubectl, { name: file, text }, context),
    );
  }
}

export function applyText(
  kubectl: Tool,
  { name, text }: { name: string; text: string },
  context: Context,
): Promise<void> {
  const apply = ["apply", "--server-side", "--force-conflicts", "--field-manager=labwright", "--filename=-"];
  let isUnanswered = false;
  const applyOnce = async (): Promise<void> => {
    const { exitCode, stderr } = await kubectl(apply, context, text);
    isUnanswered = stderr.includes(UNANSWERED_WEBHOOK);
    if (exitCode === 0) return;
    throw new LabError({
      category: "install",
      code: "manifest.refused",
      subject: name,
      message: `The cluster refuses ${name}: ${endOf(stderr)}`,
      fix: "Correct it, and run `labwright up`, which carries on from there. The cluster can be used meanwhile.",
      transient: TOO_EARLY.test(stderr),
    });
  };
  return pastWebhook(() => retryTransient(context, applyOnce), context, { isUnanswered: () => isUnanswered });
}

function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = readdirSync(path).filter((name) => /^[^.].*\.(ya?ml|json)$/i.test(name));
  if (names.length > 0) return names.sort().map((name) => join(path, name));
  const message = `The folder ${path} has no .yaml, .yml or .json file.`;
  throw refusal("file.unreadable", message, "Name the folder that holds the files themselves.", path);
}
