// Which pool a lab file has, and whether a waiting lab is still what the file asks for.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join, resolve } from "node:path";
import { hasDefaultBackend } from "../../components/state/file-backend.js";
import { locateStack } from "../../components/state/location.js";
import type { Context } from "../../engine/contracts/events.js";
import { runName } from "../../engine/lab/copy-names.js";
import { home } from "../../engine/lab/home.js";
import type { Pattern } from "../../engine/lab/pattern.js";
import { filesIn } from "../../engine/provisioning/steps.js";
import { sha256Of } from "../../engine/workstation/checksums.js";
import { packageVersion } from "../../engine/workstation/paths.js";
import { withoutValues } from "../../engine/workstation/secrets.js";

/** A lab's keys are in its state, so a pool belongs to one backend. A home's own is known by its random passphrase. */
export function keyOf({ plan }: Pattern): string {
  const { env } = locateStack(runName(plan.name, "pool"));
  const own = existsSync(home.passphrase()) ? readFileSync(home.passphrase(), "utf8") : [hostname(), home.backend()];
  return shortDigest([plan.name, hasDefaultBackend(env) ? own : env.PULUMI_BACKEND_URL]);
}

/** The same in every checkout of the lab file and of the files that it names. */
export async function digestOf({ file, plan }: Pattern, context: Context): Promise<string> {
  const { provisioning, addons } = plan;
  const named = [
    ...(provisioning?.files.map(({ source }) => source) ?? []),
    ...(provisioning?.scripts.map(({ path }) => path) ?? []),
    ...(addons?.charts.flatMap(({ source, valuesFile = [] }) => ["path" in source ? source.path : [], valuesFile]) ??
      []),
    ...(addons?.manifests ?? []),
  ].flat();
  const contents = [];
  for (const path of named.filter((one) => existsSync(one)))
    for (const name of filesIn(path)) contents.push(name, await sha256Of(join(path, name), context));
  const folder = JSON.stringify(dirname(resolve(file))).slice(1, -1);
  const settings = JSON.stringify(withoutValues({ ...plan, warnings: [] })).replaceAll(`"${folder}`, '"');
  return shortDigest([packageVersion(), settings, contents]);
}

function shortDigest(parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 12);
}
