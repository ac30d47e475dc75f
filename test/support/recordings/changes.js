// A recording is a map from paths in the healthy evidence, such as `nodes/ill-2/said/docker`, to other values.
import { readFileSync } from "node:fs";

export const FOLDER = new URL("../../unit/doctor/recordings/", import.meta.url);
const HEALTHY = readFileSync(new URL("../healthy.json", FOLDER), "utf8");

/** `null` removes a part. */
export function healthyWith(changes = {}) {
  const evidence = JSON.parse(HEALTHY);
  for (const [path, value] of Object.entries(changes)) {
    const keys = path.split("/");
    const parent = keys.slice(0, -1).reduce((object, key) => (object[key] ??= {}), evidence);
    parent[keys.at(-1)] = value ?? undefined;
  }
  return evidence;
}

/** How a diagnosis tells of that cause, if it does. */
export function tellingOf(id, { causes, checks }) {
  const cause = causes.find((found) => found.id === id);
  if (cause) return { as: "cause", summary: cause.summary, evidence: cause.evidence };
  const consequence = causes.flatMap(({ consequences }) => consequences).find((found) => found.id === id);
  if (consequence) return { as: "consequence", summary: consequence.summary };
  const warnings = checks.filter(({ status }) => status === "warn").flatMap(({ summary }) => summary.split("; "));
  const warning = warnings.find((text) => text.endsWith(`[${id}]`));
  return warning && { as: "warning", summary: warning };
}
