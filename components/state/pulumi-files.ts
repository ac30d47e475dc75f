// On a full disk, Pulumi's file backend renames a half-written file over the whole one, and then copies that over
// its own backup. So while it runs we keep a hard link to the last whole state, which takes no room.
import { existsSync, linkSync, readdirSync, readFileSync, renameSync, rmSync, watch } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt } from "es-toolkit";
import { warn, type Context } from "../../engine/contracts/events.js";
import { defaultBackendFolder, isPrivateProject, PROJECT, type StackLocation } from "./location.js";

export async function withSpareState(
  location: StackLocation,
  context: Context,
  operation: () => Promise<void>,
): Promise<void> {
  if (!isPrivateProject(location)) return operation();
  const { state, spare, locks } = pathsOf(location);
  for (const name of existsSync(locks) ? readdirSync(locks) : []) removeIfCut(join(locks, name));
  const stopKeeping = keepLinked(state, spare);
  try {
    await operation();
  } finally {
    stopKeeping();
    repairState(location, context);
    rmSync(spare, { force: true });
  }
}

/** Also for a command that was killed before it could do so itself. */
export function repairState(location: StackLocation, context: Context): void {
  if (!isPrivateProject(location)) return;
  const { state, spare } = pathsOf(location);
  // Pulumi reads no state whose sidecar is cut, and needs none.
  removeIfCut(`${state}.attrs`);
  if (!existsSync(spare) || !isCut(state) || !linkIfWhole(spare, state)) return;
  warn(context, `The state of ${location.stack} was cut short, as by a full disk. Its last whole copy is back.`);
}

function pathsOf({ stack, folder }: StackLocation): Record<"state" | "spare" | "locks", string> {
  const backend = join(defaultBackendFolder(), ".pulumi");
  return {
    state: join(backend, "stacks", PROJECT, `${stack}.json`),
    spare: join(folder, "spare-state.json"),
    locks: join(backend, "locks", "organization", PROJECT, stack),
  };
}

/** Returns what stops it. Without a watcher there is no spare, since an outdated one would forget machines. */
function keepLinked(state: string, spare: string): () => void {
  const keep = (): void => void attempt(() => linkIfWhole(state, spare));
  const forget = (): void => rmSync(spare, { force: true });
  const [, watcher] = attempt(() => watch(dirname(state), (_event, name) => name === basename(state) && keep()));
  watcher?.on("error", forget);
  if (watcher) keep();
  else forget();
  return () => watcher?.close();
}

/** It is the link that is judged, since Pulumi may replace the file at any moment. */
function linkIfWhole(from: string, to: string): boolean {
  const draft = `${to}.${process.pid}`;
  try {
    linkSync(from, draft);
    if (isCut(draft)) return false;
    renameSync(draft, to);
    return true;
  } finally {
    rmSync(draft, { force: true });
  }
}

function isCut(path: string): boolean {
  const [error] = attempt((): unknown => JSON.parse(readFileSync(path, "utf8")));
  return error instanceof SyntaxError;
}

function removeIfCut(path: string): void {
  if (isCut(path)) rmSync(path, { force: true });
}
