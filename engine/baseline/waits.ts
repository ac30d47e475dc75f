import { setTimeout as sleep } from "node:timers/promises";
import { LabError } from "../contracts/error.js";
import { progress, warn, type Context } from "../contracts/events.js";
import type { Host } from "../contracts/host.js";
import { ask, lines } from "./shell.js";

const PATIENCE_MINUTES = 15;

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

/** Waits until the question has no answer, and says whether it had to. */
async function waitWhile(
  host: Host,
  { question, what, fix }: { question: string; what: string; fix: string },
  context: Context,
): Promise<boolean> {
  const deadline = Date.now() + PATIENCE_MINUTES * 60_000;
  for (let waited = false; ; waited = true) {
    const [busy] = lines((await ask(host, [question], context))[0]);
    if (busy === undefined) return waited;
    if (Date.now() > deadline) {
      const message = `${host.name} was still waiting for ${what} (${busy}) after ${PATIENCE_MINUTES} minutes.`;
      throw new LabError({ category: "infrastructure", code: "baseline.busy", subject: host.name, message, fix });
    }
    progress(context, `waiting for ${what} (${busy})`);
    await sleep(500, undefined, { signal: context.signal });
  }
}
