import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { runTask, type Context } from "../../contracts/events.js";
import { requireDisk } from "../../workstation/capacity.js";
import { condaPackage, condaPin } from "../../workstation/conda.js";
import { withLock } from "../../workstation/lock.js";
import { cacheFolder, packagePath } from "../../workstation/paths.js";
import type { Builder } from "./builder.js";
import { REPOSITORY } from "./supplies.js";

// The archives that the images are made from. Each is cached under a digest of all that goes into it.

const ROOM_TO_BUILD = 3 * 2 ** 30;

export function systemDigest(): string {
  return digestOf(["build-system.sh", "system"], [debianDigest()]);
}

export function kitDigest(kubernetes: string): string {
  const pins = kitPackages(kubernetes).map(([name, version]) => condaPin(name, version).sha256);
  return digestOf(["build-kit.sh", "tools", "system/usr/lib/labwright/guard-kernel"], [baseDigest(), ...pins]);
}

/** The file system of a guest. */
export function systemArchive(builder: Builder, context: Context): Promise<string> {
  return cached(`system-${systemDigest()}.tar`, "Build the guests' system", context, async (to, context) => {
    const debian = await cached(`debian-${debianDigest()}.tar`, "Install Debian", context, (to, context) =>
      builder.run("build-debian.sh", [to], context),
    );
    await builder.run("build-system.sh", [to, debian], context);
  });
}

export async function unpackedSystem(builder: Builder, context: Context): Promise<string> {
  return cached(`system-${systemDigest()}`, "Set up the private Docker engine", context, async (to, context) => {
    const archive = await systemArchive(builder, context);
    await mkdir(to);
    await execa("tar", ["-C", to, "--numeric-owner", "-xf", archive], { cancelSignal: context.signal });
  });
}

/** The images that rke runs, in the form of `docker save`. */
export function kitArchive(kubernetes: string, builder: Builder, context: Context): Promise<string> {
  const title = `Build the images of Kubernetes ${kubernetes}`;
  return cached(`kit-${kubernetes}-${kitDigest(kubernetes)}.tar`, title, context, async (to, context) => {
    const [base, packages] = await Promise.all([
      cached(`base-${baseDigest()}.tar`, "Build the images' base", context, (to, context) =>
        builder.run("build-base.sh", [to], context),
      ),
      Promise.all(kitPackages(kubernetes).map(([name, version]) => condaPackage(name, version, context))),
    ]);
    await builder.run("build-kit.sh", [to, REPOSITORY, kubernetes, base, ...packages], context);
  });
}

function debianDigest(): string {
  return digestOf(["build-common.sh", "build-debian.sh"]);
}

function baseDigest(): string {
  return digestOf(["build-common.sh", "build-base.sh"]);
}

function kitPackages(kubernetes: string): [name: string, version: string][] {
  return [
    ["kubernetes-server", kubernetes],
    ["kubernetes-node", kubernetes],
    ["kubernetes-client", kubernetes],
    ["coredns", "1.8.4"],
    ["traefik", "3.7.1"],
  ];
}

async function cached(
  name: string,
  title: string,
  context: Context,
  make: (to: string, context: Context) => Promise<void>,
): Promise<string> {
  const folder = join(cacheFolder(), "images");
  const path = join(folder, name);
  if (existsSync(path)) return path;
  await requireDisk(folder, ROOM_TO_BUILD, "building the lab's images");
  await runTask(context, { phase: "setup", title }, (context) =>
    withLock(path, context, async () => {
      if (existsSync(path)) return;
      // Named after this process, since a killed run's script may still be writing its own.
      const draft = `${path}.draft-${process.pid}`;
      for (const stale of readdirSync(folder).filter((entry) => entry.startsWith(`${name}.draft-`))) {
        await rm(join(folder, stale), { recursive: true, force: true });
      }
      await make(draft, context);
      await rename(draft, path);
    }),
  );
  return path;
}

function digestOf(sources: string[], values: string[] = []): string {
  const hash = createHash("sha256").update([process.arch, ...values].join());
  const add = (source: string): void => {
    const path = packagePath("images", source);
    if (statSync(path).isFile()) hash.update(`${source}\0`).update(readFileSync(path));
    else for (const entry of readdirSync(path).sort()) add(`${source}/${entry}`);
  };
  sources.forEach(add);
  return hash.digest("hex").slice(0, 12);
}
