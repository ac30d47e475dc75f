// Loaded into every Node process of a run with --record. It keeps the evidence on which the judge names something.
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

const SAVING = `
import { existsSync, writeFileSync } from "node:fs";
export function judge(evidence, rules) {
  const diagnosis = judgeUnrecorded(evidence, rules);
  const warned = diagnosis.checks.flatMap(({ summary }) => summary.match(/(?<=\\[)[a-z.-]+(?=\\])/g) ?? []);
  const names = [...diagnosis.causes.map(({ id }) => "cause " + id), ...warned.map((id) => "named " + id)];
  for (const name of names) {
    const free = [1, 2, 3].map((n) => process.env.RECORD_TO + "/" + name + " " + n + ".json").find((file) => !existsSync(file));
    if (free) writeFileSync(free, JSON.stringify(evidence));
  }
  return diagnosis;
}`;

export async function load(url, context, nextLoad) {
  const loaded = await nextLoad(url, context);
  if (!url.endsWith("/dist/engine/doctor/judge.js")) return loaded;
  const source = String(loaded.source).replace("export function judge(", "function judgeUnrecorded(");
  return { ...loaded, source: source + SAVING };
}

if (isMainThread && /labwright$/.test(process.argv[1] ?? "")) register(import.meta.url);
