// Files go in and out through the engine's API. A bind mount would leave root's files in the user's cache, and Docker
// Desktop and Podman's machine see only some of the workstation's folders.
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type Docker from "dockerode";
import { extract, pack } from "tar-stream";
import { LabError, messageOf } from "../../../contracts/error.js";
import { progress, type Context } from "../../../contracts/events.js";
import { cacheFolder, packagePath } from "../../../workstation/paths.js";
import { buildFailed, follow, type Builder } from "./builder.js";
import { imageArchitecture, type Cpu } from "../cpu.js";
import { engineError, finished, putFiles, removeContainer, runAttached, unlessMissing } from "../docker.js";
import { withScratchName } from "../scratch.js";

// In full, since Podman would ask which registry is meant.
export const BUILD_IMAGE = "docker.io/library/debian:13";
const PROXY_VARIABLES = /^(https?|no)_proxy$/i;
// A volume, since Podman unmounts a container's own files a moment after it has ended, even while they are being read.
const VOLUME = "/output";
const OUTPUT = `${VOLUME}/output.tar`;

/** For a workstation that is not Debian, or a user who is not root. */
export function containerBuilder(docker: Docker, cpu: Cpu): Builder {
  const isFile = (arg: string): boolean => arg.startsWith(cacheFolder() + sep);
  const inside = (file: string): string => `/var/tmp/${withSlashes(relative(cacheFolder(), file))}`;
  return {
    cpu,
    run: (script, [to = "", ...args], context) =>
      withScratchName(script, context, async (name) => {
        if (!(await hasImage(docker, BUILD_IMAGE, cpu))) await pullBuildImage(docker, cpu, context);
        await removeContainer(docker.getContainer(name));
        const container = await docker.createContainer({
          name,
          Image: BUILD_IMAGE,
          Cmd: ["bash", `/images/${script}`, OUTPUT, ...args.map((arg) => (isFile(arg) ? inside(arg) : arg))],
          Env: Object.entries(process.env).flatMap(([name, value]) =>
            PROXY_VARIABLES.test(name) ? `${name}=${value}` : [],
          ),
          Tty: true,
          Volumes: { [VOLUME]: {} },
          HostConfig: {
            NetworkMode: "host",
            // mmdebstrap mounts /proc and /dev in the system that it makes. Podman grants the other two only if asked.
            CapAdd: ["SYS_ADMIN", "MKNOD", "SYS_CHROOT"],
            SecurityOpt: ["apparmor=unconfined", "label=disable"],
          },
        });
        try {
          await putScripts(container);
          for (const file of args.filter(isFile)) await putLargeFile(container, file, inside(file), context);
          const output: string[] = [];
          if ((await runAttached(container, follow(output, context), context.signal)) !== 0)
            throw buildFailed(script, output);
          await getLargeFile(container, OUTPUT, to, context);
        } finally {
          await removeContainer(container);
        }
      }),
  };
}

/** One of that name for another CPU, which `docker pull --platform` leaves, does not count. */
export async function hasImage(docker: Docker, name: string, cpu: Cpu): Promise<boolean> {
  return (await unlessMissing(docker.getImage(name).inspect()))?.Architecture === imageArchitecture(cpu);
}

export async function pullBuildImage(docker: Docker, cpu: Cpu, context: Context): Promise<void> {
  progress(context, `pulling ${BUILD_IMAGE}`);
  try {
    const options = { platform: `linux/${imageArchitecture(cpu)}`, abortSignal: context.signal };
    await finished(docker, await docker.pull(BUILD_IMAGE, options));
  } catch (cause) {
    context.signal.throwIfAborted();
    const message = `The lab's images are built in ${BUILD_IMAGE}, which could not be pulled. ${messageOf(cause).trim()}`;
    const fix = `Run \`docker pull ${BUILD_IMAGE}\`, after \`docker login\` if Docker Hub has limited you.`;
    throw new LabError({ category: "infrastructure", code: "image.build", message, fix }, { cause });
  }
}

async function putScripts(container: Docker.Container): Promise<void> {
  const files = [];
  for (const entry of await readdir(packagePath("images"), { recursive: true })) {
    const file = join(packagePath("images"), entry);
    if ((await stat(file)).isFile())
      files.push({ path: `/images/${withSlashes(entry)}`, content: await readFile(file, "utf8") });
  }
  await putFiles(container, files);
}

async function putLargeFile(container: Docker.Container, file: string, path: string, context: Context): Promise<void> {
  const archive = pack();
  const entry = archive.entry({ name: path.slice(1), size: (await stat(file)).size });
  await Promise.all([
    pipeline(createReadStream(file), entry, { signal: context.signal }).then(() => archive.finalize()),
    container.putArchive(archive as unknown as Readable, { path: "/" }),
  ]);
}

async function getLargeFile(container: Docker.Container, path: string, to: string, context: Context): Promise<void> {
  const archive = extract();
  const save = async (): Promise<void> => {
    for await (const entry of archive) await pipeline(entry, createWriteStream(to));
  };
  await Promise.all([pipeline(await container.getArchive({ path }), archive, { signal: context.signal }), save()]);
  if (!existsSync(to)) throw engineError(`it sent no ${path} from the container that built it`);
}

function withSlashes(path: string): string {
  return path.replaceAll(sep, "/");
}
