import { setTimeout as sleep } from "node:timers/promises";
import { delay } from "es-toolkit";
import { outage } from "../contracts/error.js";
import { type Context, progress, warn } from "../contracts/events.js";
import type { Host } from "../contracts/host.js";
import { formatBytes } from "../workstation/capacity.js";
import { Activity } from "./activity.js";
import { ask, execute, lines, type Script } from "./shell.js";

const LOOK_EVERY_MS = 10_000;

/** Asks systemd, because `cloud-init status --wait` is slow to start and never ends where cloud-init was not run. */
export async function waitForCloudInit(host: Host, context: Context): Promise<void> {
  const jobs = String.raw`systemctl list-jobs --no-legend | grep -o 'cloud-[a-z-]*\.service'`;
  const fix = `Read /var/log/cloud-init-output.log on ${host.name}.`;
  if (!(await waitWhile(host, { question: jobs, what: "cloud-init", fix }, context))) return;
  const [failed] = await ask(host, ["systemctl list-units --state=failed --no-legend 'cloud-*'"], context);
  if (failed.trim() !== "") warn(context, `cloud-init ended with errors on ${host.name}. ${fix}`);
}

/** A new machine often updates itself just after it boots. */
export async function waitForPackageLock(host: Host, lockHolders: string, context: Context): Promise<void> {
  const fix = `Let that process finish on ${host.name}, or end it, then run \`labwright up\` again.`;
  await waitWhile(host, { question: lockHolders, what: "the package lock", fix }, context);
}

/** Runs a package manager for as long as it gets on, however slowly. */
export async function executeWhileActive(host: Host, script: Script, context: Context): Promise<string> {
  const ending = new AbortController();
  const signal = AbortSignal.any([context.signal, ending.signal]);
  async function watch(): Promise<never> {
    const activity = new Activity(host);
    await activity.look(context);
    while (!activity.isStuck) {
      await delay(LOOK_EVERY_MS, { signal });
      await activity.look(context);
      signal.throwIfAborted();
      if (activity.bytes > 0) progress(context, `waiting to ${script.purpose}: ${formatBytes(activity.bytes)} so far`);
    }
    const message = `Could not ${script.purpose} on ${host.name}: the package manager ${activity.overrun}.`;
    const fix = script.fix ?? `Check the way from ${host.name} to its repositories, then run \`labwright up\` again.`;
    throw outage("baseline.busy", message, fix, host.name);
  }
  watch().catch((error: unknown) => ending.abort(error));
  return execute(host, script, { signal }, Infinity).finally(() => ending.abort());
}

/** Waits until the question has no answer, and says whether it had to. */
async function waitWhile(
  host: Host,
  { question, what, fix }: { question: string; what: string; fix: string },
  context: Context,
): Promise<boolean> {
  const activity = new Activity(host);
  for (let waited = false; ; waited = true) {
    const [busy] = lines((await ask(host, [question], context))[0]);
    if (busy === undefined) return waited;
    await activity.look(context);
    if (activity.isStuck) {
      const message = `${host.name} is still waiting for ${what} (${busy}), which ${activity.overrun}.`;
      throw outage("baseline.busy", message, fix, host.name);
    }
    progress(context, `waiting for ${what} (${busy})`);
    await sleep(500, undefined, { signal: context.signal });
  }
}
