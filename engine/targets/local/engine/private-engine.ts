import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, rmdir, statfs, writeFile } from "node:fs/promises";
import { join } from "node:path";
import Docker from "dockerode";
import pRetry from "p-retry";
import { outage } from "../../../contracts/error.js";
import type { Context } from "../../../contracts/events.js";
import { withLock } from "../../../workstation/lock.js";
import { cacheFolder, packagePath } from "../../../workstation/paths.js";
import { isAlive } from "../../../workstation/processes.js";
import { hostBuilder } from "../images/builder.js";
import { unpackedSystem } from "../images/layers.js";
import { API_VERSION } from "./api-version.js";
import { Daemon } from "./daemon.js";

const OVERLAYFS = 0x794c7630;

/**
 * A Docker engine of our own, in namespaces with no route out. All labs of one cache share it, and it runs only while
 * a lab or a command needs it.
 */
export class PrivateEngine {
  private readonly data = join(cacheFolder(), "engine");
  private readonly name = `labwright-${createHash("sha256").update(this.data).digest("hex").slice(0, 8)}`;
  /** Short, because a socket's path may have only 107 bytes. The engine sees it at the same path. */
  readonly runFolder = join("/run", this.name);
  readonly docker = new Docker({ socketPath: join(this.runFolder, "docker.sock"), version: `v${API_VERSION}` });
  private readonly daemon = new Daemon(this.runFolder, "engine");
  private readonly claims = join(this.runFolder, "claims");
  private readonly claim = join(this.claims, `${process.pid}-${randomUUID()}`);

  async acquire(context: Context): Promise<void> {
    await withLock(this.data, context, async () => {
      if (this.daemon.pid() === undefined) await this.start(context);
      await writeFile(this.claim, "");
      if (await this.daemon.waitUntil(() => this.answers(), context.signal)) return;
      const message = `The private Docker engine did not start:\n${this.daemon.lastOutput()}`;
      await this.stop();
      const fix = "It needs root with CAP_SYS_ADMIN and CAP_NET_ADMIN, and overlayfs. Or start Docker yourself.";
      throw outage("docker.private-engine", message, fix);
    });
  }

  async release(): Promise<void> {
    const unstoppable = { signal: new AbortController().signal, emit: () => undefined };
    await withLock(this.data, unstoppable, async () => {
      await rm(this.claim, { force: true });
      const claims = await readdir(this.claims).catch(() => []);
      if (claims.some((claim) => isAlive(parseInt(claim)))) return;
      if ((await this.answers()) && (await this.docker.listContainers()).length > 0) return;
      await this.stop();
    });
  }

  private async start(context: Context): Promise<void> {
    await mkdir(this.data, { recursive: true });
    if ((await statfs(this.data)).type === OVERLAYFS) {
      throw outage(
        "docker.private-engine",
        `${this.data} is on overlayfs, where Docker cannot keep its images.`,
        "Point LABWRIGHT_CACHE at a folder on a real disk or a volume.",
      );
    }
    const root = await unpackedSystem(hostBuilder, context);
    await this.removeCgroups();
    await mkdir(this.claims, { recursive: true, mode: 0o700 });
    const script = packagePath("images", "sandbox.sh");
    await this.daemon.start("bash", [script, "start", root, this.data, this.runFolder, this.name]);
  }

  private async stop(): Promise<void> {
    await this.daemon.stop();
    await this.removeCgroups();
    await rm(this.runFolder, { recursive: true, force: true });
  }

  private answers(): Promise<boolean> {
    return this.docker.ping().then(
      () => true,
      () => false,
    );
  }

  private async removeCgroups(): Promise<void> {
    const list = await readFile(join(this.runFolder, "cgroups"), "utf8").catch(() => "");
    // A group stays busy for a moment after its last process has ended.
    for (const group of list.split("\n").filter(Boolean)) await pRetry(() => removeCgroup(group), { minTimeout: 20 });
  }
}

async function removeCgroup(group: string): Promise<void> {
  if (!existsSync(group)) return;
  for (const entry of await readdir(group, { withFileTypes: true })) {
    if (entry.isDirectory()) await removeCgroup(join(group, entry.name));
  }
  await rmdir(group);
}
