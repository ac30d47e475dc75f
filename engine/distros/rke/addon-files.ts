// The files that `addons_include` names.
import { existsSync } from "node:fs";
import type { Settings } from "../../contracts/description.js";
import { refusal } from "../../contracts/error.js";
import { listOf } from "../../contracts/phrases.js";

export function isAddonFile(entry: unknown): entry is string {
  return typeof entry === "string" && !/^https?:\/\//.test(entry);
}

/** rke skips a missing file with a warning, and then succeeds without its manifests. */
export function requireAddonFiles({ addons_include: entries }: Settings): void {
  const missing = (Array.isArray(entries) ? entries : []).filter(isAddonFile).filter((file) => !existsSync(file));
  if (missing.length === 0) return;
  const message = `cluster.settings.addons_include names ${listOf(missing)}, which cannot be found.`;
  throw refusal("rke.addon-missing", message, "Put the file there, or correct the list.");
}
