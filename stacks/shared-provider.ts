// Pulumi starts a provider for each stack, which takes a second and 100 MiB. It can also attach to one that runs.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { once, pick } from "es-toolkit";
import { EVENTS_VARIABLE } from "../components/event-channel.js";
import type { StackLocation } from "../components/state/location.js";
import { packagePath } from "../engine/workstation/paths.js";

const TOLD = [EVENTS_VARIABLE, "PULUMI_BACKEND_URL", "PULUMI_CONFIG_PASSPHRASE_FILE"];

/** Returns the variables that lead that stack's Pulumi to it, or none if it has died. */
export type Attach = (location: StackLocation) => Promise<Record<string, string>>;

/** It starts at the first use. */
export async function withSharedProvider<T>(work: (attach: Attach) => Promise<T>): Promise<T> {
  let started: ReturnType<typeof start> | undefined;
  try {
    return await work((location) => (started ??= start(location)).attach(location));
  } finally {
    await started?.stop();
  }
}

function start({ env }: StackLocation): { attach: Attach; stop(): Promise<unknown> } {
  const child = spawn(process.execPath, [packagePath("dist", "components", "provider", "shared-main.js")], {
    env: { ...process.env, ...env },
    stdio: ["pipe", "pipe", "ignore"],
    // A group of its own, as Pulumi would give it.
    detached: process.platform !== "win32",
  });
  const ended = new Promise<undefined>((done) =>
    child.on("error", () => done(undefined)).on("exit", () => done(undefined)),
  );
  const lines = createInterface({ input: child.stdout });
  const said = (fits: (line: string) => boolean): Promise<string | undefined> =>
    new Promise((done) => {
      const listen = (line: string): void => void (fits(line) && (lines.off("line", listen), done(line)));
      lines.on("line", listen);
      void ended.then(done);
    });
  lines.setMaxListeners(0);
  child.stdin.on("error", () => {});
  const port = said((line) => /^\d+$/.test(line));
  return {
    async attach({ stack, folder, env }): Promise<Record<string, string>> {
      const name = stack.replace(/^.*\//, "");
      const serving = said((line) => line === name);
      child.stdin.write(`${JSON.stringify({ stack: name, folder, env: pick({ ...process.env, ...env }, TOLD) })}\n`);
      return (await serving) ? { PULUMI_DEBUG_PROVIDERS: `labwright:${await port}` } : {};
    },
    stop: once(() => (child.stdin.end(), ended)),
  };
}
