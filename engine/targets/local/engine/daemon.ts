import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stretch } from "../../../host/pace.js";
import { isAlive } from "../../../workstation/processes.js";

const POLL_MS = 50;
const GRACE_MS = 20_000;

/** A Linux process that outlives the command that started it. Its ID and log are in `folder`. */
export class Daemon {
  constructor(
    private readonly folder: string,
    private readonly name: string,
  ) {}

  /** Undefined unless it is running. An ID that the system has used again does not count. */
  pid(): number | undefined {
    try {
      const pid = Number(readFileSync(this.file("pid"), "utf8"));
      return isAlive(pid) && birthOf(pid) === readFileSync(this.file("birth"), "utf8") ? pid : undefined;
    } catch {
      return undefined;
    }
  }

  async start(program: string, args: string[]): Promise<void> {
    const log = openSync(this.file("log"), "w");
    // A bare environment, since ours can hold a passphrase.
    const env = { PATH: `${process.env.PATH ?? ""}:/usr/sbin:/usr/bin:/sbin:/bin` };
    const child = spawn(program, args, { detached: true, cwd: "/", env, stdio: ["ignore", log, log] });
    if (child.pid !== undefined) {
      writeFileSync(this.file("birth"), birthOf(child.pid));
      writeFileSync(this.file("pid"), String(child.pid));
    }
    closeSync(log);
    child.unref();
    await once(child, "spawn");
  }

  /** Resolves to false if the process ends, or the time runs out, first. */
  async waitUntil(ready: () => boolean | Promise<boolean>, signal: AbortSignal): Promise<boolean> {
    const start = Date.now();
    while (this.pid() !== undefined && Date.now() - start < 3 * GRACE_MS * stretch()) {
      if (await ready()) return true;
      await sleep(POLL_MS, undefined, { signal });
    }
    return false;
  }

  /** Asks its whole process group to end, then insists. */
  async stop(): Promise<void> {
    const pid = this.pid();
    if (pid === undefined) return;
    for (const signal of ["SIGTERM", "SIGKILL"]) {
      if (isAlive(pid)) process.kill(-pid, signal);
      for (let waited = 0; isAlive(pid) && waited < GRACE_MS * stretch(); waited += POLL_MS) await sleep(POLL_MS);
    }
  }

  lastOutput(): string {
    return readFileSync(this.file("log"), "utf8").trim().split("\n").slice(-8).join("\n");
  }

  private file(extension: string): string {
    return join(this.folder, `${this.name}.${extension}`);
  }
}

/** The boot, and the tick of it at which the process began. */
function birthOf(pid: number): string {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const startTime = stat.slice(stat.lastIndexOf(")") + 2).split(" ")[19];
  return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${startTime}`;
}
