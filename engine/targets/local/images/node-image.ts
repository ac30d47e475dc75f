import { createReadStream } from "node:fs";
import { join } from "node:path";
import { runTask, type Context } from "../../../contracts/events.js";
import { withLock } from "../../../workstation/lock.js";
import { cacheFolder } from "../../../workstation/paths.js";
import type { Cpu } from "../cpu.js";
import { engineError, finished, lastOutput, removeContainer, shortName, unlessMissing } from "../docker.js";
import type { Engine } from "../engine/index.js";
import { guestPrivileges } from "../guest.js";
import { hostBuilder } from "./builder.js";
import { kitArchive, kitDigest, systemArchive, systemDigest } from "./layers.js";

export function systemImageName(cpu: Cpu): string {
  return `labwright/system:${systemDigest(cpu)}`;
}

/** By default, for this machine's CPU. */
export function nodeImageName(kubernetes: string, cpu = hostBuilder.cpu): string {
  if (!kubernetes) return systemImageName(cpu);
  return `labwright/node:${kubernetes}-${systemDigest(cpu)}-${kitDigest(kubernetes, cpu)}`;
}

/** Of this release or of an earlier one. */
export function isNodeImageOf(image: string, kubernetes: string): boolean {
  return !kubernetes || shortName(image).startsWith(`labwright/node:${kubernetes}-`);
}

/** Debian with systemd, sshd, Docker and the gateway's programs. */
export function ensureSystemImage(engine: Engine, context: Context): Promise<string> {
  const name = systemImageName(engine.host.cpu);
  return ensureImage(engine, name, "Import the guests' system", context, async (image, context) => {
    const archive = await systemArchive(engine.builder, context);
    await finished(engine.docker, await engine.docker.importImage(createReadStream(archive), image));
  });
}

/** The system, with rke's images for that version, if any, already in its stores. */
export function ensureNodeImage(engine: Engine, kubernetes: string, context: Context): Promise<string> {
  if (!kubernetes) return ensureSystemImage(engine, context);
  const nodeImage = nodeImageName(kubernetes, engine.host.cpu);
  return ensureImage(engine, nodeImage, "Build the node image", context, async (image, context) => {
    const [system, kit] = await Promise.all([
      ensureSystemImage(engine, context),
      kitArchive(kubernetes, engine.builder, context),
    ]);
    const name = `labwright-preload-${image.tag}`;
    await removeContainer(engine.docker.getContainer(name));
    const container = await engine.docker.createContainer({
      name,
      Image: system,
      Cmd: ["/usr/lib/labwright/preload"],
      Tty: true,
      HostConfig: {
        ...guestPrivileges(),
        NetworkMode: "none",
        Tmpfs: { "/run": "exec" },
        Mounts: ["/kit", "/stores"].map((Target) => ({ Type: "volume", Source: "", Target })),
      },
    });
    try {
      await container.putArchive(createReadStream(kit), { path: "/kit" });
      await container.start();
      const { StatusCode } = (await container.wait({ abortSignal: context.signal })) as { StatusCode: number };
      if (StatusCode !== 0) throw engineError(`loading the images into a guest:\n${await lastOutput(container)}`);
      await container.commit(image);
    } finally {
      await removeContainer(container);
    }
  });
}

async function ensureImage(
  engine: Engine,
  name: string,
  title: string,
  context: Context,
  make: (image: { repo: string; tag: string }, context: Context) => Promise<void>,
): Promise<string> {
  const exists = async (): Promise<boolean> => Boolean(await unlessMissing(engine.docker.getImage(name).inspect()));
  if (await exists()) return name;
  const [repo = "", tag = ""] = name.split(":");
  await runTask(context, { phase: "setup", title }, (context) =>
    withLock(join(cacheFolder(), "images", tag), context, async () => {
      if (!(await exists())) await make({ repo, tag }, context);
    }),
  );
  return name;
}
