import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { runTask, type Context } from "../../../contracts/events.js";
import { moveIntoPlace, WHOLE_TREE } from "../../../workstation/busy-files.js";
import { requireDisk } from "../../../workstation/capacity.js";
import { withLock } from "../../../workstation/lock.js";
import { cacheFolder, packagePath } from "../../../workstation/paths.js";
import type { Cpu } from "../cpu.js";
import type { Builder } from "./builder.js";
import { kitPackages } from "./kit-programs.js";
import { fetchPublished, publishedAs } from "./published.js";
import { REPOSITORY } from "./settings.js";

// The archives that the images are made from. Each is cached under a digest of all that goes into it.

const ROOM_TO_BUILD = 3 * 2 ** 30;
const COMMON = ["build-common.sh", "debian-13-keys.asc"];

export function systemDigest(cpu: Cpu): string {
  return digestOf(["build-system.sh", "system"], [debianDigest(cpu)]);
}

export function kitDigest(kubernetes: string, cpu: Cpu): string {
  const packages = kitPackages(kubernetes, cpu).map(({ id }) => id);
  return digestOf(["build-kit.sh", "tools", "system/usr/lib/labwright/guard-kernel"], [baseDigest(cpu), ...packages]);
}

/** Whether the cache has all that a node image is made from. */
export function isBuilt(kubernetes: string, cpu: Cpu): boolean {
  const names = [systemName(cpu), ...(kubernetes ? [kitName(kubernetes, cpu)] : [])];
  return names.every((name) => existsSync(join(imagesFolder(), name)));
}

export function requireRoomToBuild(): Promise<void> {
  return requireDisk(imagesFolder(), ROOM_TO_BUILD, "building the lab's images");
}

/** The file system of a guest. */
export function systemArchive(builder: Builder, context: Context): Promise<string> {
  return cached(systemName(builder.cpu), "Build the guests' system", context, async (to, context) => {
    const debian = await cached(`debian-${debianDigest(builder.cpu)}.tar`, "Install Debian", context, (to, context) =>
      builder.run("build-debian.sh", [to], context),
    );
    await builder.run("build-system.sh", [to, debian], context);
  });
}

export async function unpackedSystem(builder: Builder, context: Context): Promise<string> {
  return cached(
    `system-${systemDigest(builder.cpu)}`,
    "Set up the private Docker engine",
    context,
    async (to, context) => {
      const archive = await systemArchive(builder, context);
      await mkdir(to);
      await execa("tar", ["-C", to, "--numeric-owner", "-xf", archive], { cancelSignal: context.signal });
    },
  );
}

/** The images that rke runs, in the form of `docker save`. */
export function kitArchive(kubernetes: string, builder: Builder, context: Context): Promise<string> {
  const title = `Build the images of Kubernetes ${kubernetes}`;
  return cached(kitName(kubernetes, builder.cpu), title, context, async (to, context) => {
    const [base, packages] = await Promise.all([
      cached(`base-${baseDigest(builder.cpu)}.tar`, "Build the images' base", context, (to, context) =>
        builder.run("build-base.sh", [to], context),
      ),
      Promise.all(kitPackages(kubernetes, builder.cpu).map((one) => one.fetch(context))),
    ]);
    await builder.run("build-kit.sh", [to, REPOSITORY, kubernetes, base, ...packages], context);
  });
}

function imagesFolder(): string {
  return join(cacheFolder(), "images");
}

function systemName(cpu: Cpu): string {
  return `system-${systemDigest(cpu)}.tar`;
}

function kitName(kubernetes: string, cpu: Cpu): string {
  return `kit-${kubernetes}-${kitDigest(kubernetes, cpu)}.tar`;
}

function debianDigest(cpu: Cpu): string {
  return digestOf([...COMMON, "build-debian.sh"], [cpu]);
}

function baseDigest(cpu: Cpu): string {
  return digestOf([...COMMON, "build-base.sh"], [cpu]);
}

async function cached(
  name: string,
  title: string,
  context: Context,
  make: (to: string, context: Context) => Promise<void>,
): Promise<string> {
  const folder = imagesFolder();
  const path = join(folder, name);
  if (existsSync(path)) return path;
  await requireRoomToBuild();
  if (publishedAs(name)) title = title.replace(/^Build/, "Download");
  await runTask(context, { phase: "setup", title }, (context) =>
    withLock(path, context, async () => {
      if (existsSync(path)) return;
      // Named after this process, since a killed run's script may still be writing its own.
      const draft = `${path}.draft-${process.pid}`;
      for (const stale of readdirSync(folder).filter((entry) => entry.startsWith(`${name}.draft-`))) {
        await rm(join(folder, stale), WHOLE_TREE);
      }
      if (!(await fetchPublished(publishedAs(name), draft, context))) await make(draft, context);
      await moveIntoPlace(draft, path);
    }),
  );
  return path;
}

function digestOf(sources: string[], values: string[]): string {
  const hash = createHash("sha256").update(values.join());
  const add = (source: string): void => {
    const path = packagePath("images", source);
    if (statSync(path).isFile()) hash.update(`${source}\0`).update(readFileSync(path));
    else for (const entry of readdirSync(path).sort()) add(`${source}/${entry}`);
  };
  sources.forEach(add);
  return hash.digest("hex").slice(0, 12);
}
