import { existsSync } from "node:fs";
import { relative, sep } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import type Docker from "dockerode";
import { execa } from "execa";
import { LabError } from "../../contracts/error.js";
import { progress, type Context } from "../../contracts/events.js";
import { cacheFolder, packagePath } from "../../workstation/paths.js";
import { finished, removeContainer, unlessMissing } from "./docker.js";

const BUILD_IMAGE = "debian:13";
const PROXY_VARIABLES = /^(https?|no)_proxy$/i;

/** Runs a script of `images/` as root on Debian. Paths among the arguments are in the cache. */
export interface Builder {
  run(script: string, args: string[], context: Context): Promise<void>;
}

export const hostBuilder: Builder & { available(): boolean } = {
  available: () => existsSync("/etc/debian_version"),
  async run(script, args, context) {
    if (!hostBuilder.available()) {
      throw new LabError({
        category: "infrastructure",
        code: "program.missing",
        subject: "apt-get",
        message: "Without Docker, the lab's images are built with apt-get, which this system lacks.",
        fix: "Install and start Docker, or use Debian or Ubuntu.",
      });
    }
    const options = { all: true, buffer: false, reject: false, cancelSignal: context.signal, stdin: "ignore" } as const;
    const child = execa("bash", [packagePath("images", script), ...args], options);
    const output = follow(child.all, context);
    const { failed } = await child;
    context.signal.throwIfAborted();
    if (failed) throw buildFailed(script, output);
  },
};

/** For a workstation that is not Debian, or a user who is not root. */
export function containerBuilder(docker: Docker): Builder {
  const inContainer = (arg: string): string =>
    arg.startsWith(cacheFolder()) ? ["/cache", ...relative(cacheFolder(), arg).split(sep)].join("/") : arg;
  return {
    async run(script, args, context) {
      if (!(await unlessMissing(docker.getImage(BUILD_IMAGE).inspect()))) {
        await finished(docker, await docker.pull(BUILD_IMAGE));
      }
      const container = await docker.createContainer({
        Image: BUILD_IMAGE,
        Cmd: ["bash", `/images/${script}`, ...args.map(inContainer)],
        Env: Object.entries(process.env).flatMap(([name, value]) =>
          PROXY_VARIABLES.test(name) ? `${name}=${value}` : [],
        ),
        Tty: true,
        HostConfig: {
          Mounts: [
            { Type: "bind", Source: packagePath("images"), Target: "/images", ReadOnly: true },
            { Type: "bind", Source: cacheFolder(), Target: "/cache" },
          ],
          NetworkMode: "host",
          // mmdebstrap mounts /proc and /dev in the system that it makes.
          CapAdd: ["SYS_ADMIN"],
          SecurityOpt: ["apparmor=unconfined", "label=disable"],
        },
      });
      try {
        const terminal = await container.attach({ stream: true, stdout: true, stderr: true });
        const output = follow(terminal.pipe(new PassThrough()), context);
        await container.start();
        const { StatusCode } = (await container.wait({ abortSignal: context.signal })) as { StatusCode: number };
        if (StatusCode !== 0) throw buildFailed(script, output);
      } finally {
        await removeContainer(container);
      }
    },
  };
}

/** Shows each line as progress, and keeps the last few in the returned list. */
function follow(input: NodeJS.ReadableStream, context: Context): string[] {
  const lines: string[] = [];
  createInterface({ input }).on("line", (line) => {
    if (lines.push(line) > 12) lines.shift();
    progress(context, line);
  });
  return lines;
}

function buildFailed(script: string, output: string[]): LabError {
  return new LabError({
    category: "infrastructure",
    code: "image.build",
    subject: script,
    message: `Building the lab's images failed in ${script}:\n${output.join("\n")}`,
    fix: "Check that Debian's package servers can be reached and that the disk has room, then run it again.",
  });
}
