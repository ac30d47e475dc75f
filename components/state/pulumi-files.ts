// All that reads or writes what Pulumi keeps for itself: its login, its locks and its state files. None of it is a
// public interface, so test/simulated/pulumi-files.test.js holds it against the real program.
import { existsSync, linkSync, readdirSync, readFileSync, renameSync, rmSync, watch } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Stack } from "@pulumi/pulumi/automation/index.js";
import { attempt } from "es-toolkit";
import { messageOf, outage } from "../../engine/contracts/error.js";
import { runTask, warn, type Context } from "../../engine/contracts/events.js";
import { home } from "../../engine/lab/home.js";
import { userHome } from "../../engine/workstation/account.js";
import { patience as usersFactor } from "../../engine/workstation/patience.js";
import { isAlive } from "../../engine/workstation/processes.js";
import { isPrivateProject, PROJECT } from "./file-backend.js";
import type { StackLocation } from "./location.js";

/**
 * On a full disk, the file backend renames a half-written file over the whole one, and then copies that over its own
 * backup. So while Pulumi runs we keep a hard link to the last whole state, which takes no room.
 */
export async function withSpareState(
  location: StackLocation,
  context: Context,
  operation: () => Promise<void>,
): Promise<void> {
  if (!isPrivateProject(location)) return operation();
  const { state, spare } = pathsOf(location);
  const stopKeeping = keepLinked(state, spare);
  try {
    await operation();
  } finally {
    stopKeeping();
    repairState(location, context);
    rmSync(spare, { force: true });
  }
}

/** With one of these, Pulumi can neither change a stack nor create it. */
export function removeCutLocks(location: StackLocation): void {
  if (!isPrivateProject(location)) return;
  const { locks } = pathsOf(location);
  for (const name of existsSync(locks) ? readdirSync(locks) : []) removeIfCut(join(locks, name));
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
  const backend = join(home.backend(), ".pulumi");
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

export interface Patience {
  /** For a holder on this machine to end. */
  waitSeconds: number;
  /** A lock of another machine counts as dead from this age on. */
  foreignSeconds: number;
}

// Long enough for the Pulumi of a killed command to notice and wind up.
const USUAL: Patience = { waitSeconds: 30, foreignSeconds: Infinity };

interface Holder {
  host: string;
  pid: number;
  since: number;
}

/** Pulumi's own backends never expire a lock, and say who took it only in their error. */
function holdersIn(message: string): Holder[] {
  const lines = message.matchAll(/created by .*@(\S+) \(pid (\d+)\)(?: at (\S+))?/g);
  return [...lines].map(([, host = "", pid, time = ""]) => ({ host, pid: Number(pid), since: Date.parse(time) }));
}

/** Runs an operation, first clearing what a killed one left: its lock, and its creates that never ended. */
export async function pastDeadLocks(
  stack: Stack,
  context: Context,
  operation: () => Promise<unknown>,
  patience = USUAL,
): Promise<void> {
  try {
    await operation();
  } catch (error) {
    const holders = holdersIn(messageOf(error));
    // Pulumi Cloud does not say whose update it is, so we cannot tell whether it is dead.
    if (/\[409\] Conflict: Another update is currently in progress/.test(messageOf(error)))
      throw outage(
        "lab.busy",
        `Pulumi Cloud has an unfinished update of the stack ${stack.name}.`,
        `Wait until it has finished. If it was killed, run \`pulumi cancel --stack ${stack.name}\` in ${stack.workspace.workDir}.`,
        stack.name,
      );
    if (holders.length === 0) throw error;
    await runTask(context, { phase: "setup", title: "Recover from an interrupted run" }, async ({ signal }) => {
      await waitUntilDead(stack.name, holders, patience, signal);
      await stack.cancel();
      // Every create adopts what an earlier one left, so forgetting that it began loses nothing.
      const state = await stack.exportStack();
      await stack.importStack({ ...state, deployment: { ...(state.deployment as object), pending_operations: [] } });
    });
    await operation();
  }
}

async function waitUntilDead(stack: string, holders: Holder[], patience: Patience, signal: AbortSignal): Promise<void> {
  const deadline = Date.now() + patience.waitSeconds * 1000 * usersFactor();
  for (const { host, pid, since } of holders) {
    const isHere = host === hostname();
    while (isHere && isAlive(pid) && Date.now() < deadline) await sleep(100, undefined, { signal });
    if (isHere ? !isAlive(pid) : Date.now() - since > patience.foreignSeconds * 1000) continue;
    throw outage(
      "lab.busy",
      `Another command is changing the stack ${stack}: process ${pid} on ${host}.`,
      isHere ? "Wait until it has finished." : "Wait until it has finished. If it is dead, run `pulumi cancel`.",
      stack,
    );
  }
}

/** The backend of `pulumi login`. */
export function loggedInBackend(): string | undefined {
  const credentials = join(process.env.PULUMI_HOME || join(userHome(), ".pulumi"), "credentials.json");
  if (!existsSync(credentials)) return undefined;
  return (JSON.parse(readFileSync(credentials, "utf8")) as { current?: string }).current || undefined;
}
