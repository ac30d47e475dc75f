import { existsSync } from "node:fs";
import { machine } from "node:os";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { LabError } from "../../../contracts/error.js";
import { progress, type Context } from "../../../contracts/events.js";
import { packagePath } from "../../../workstation/paths.js";
import { cpuOf, type Cpu } from "../cpu.js";

export interface Builder {
  /** What it builds for. */
  readonly cpu: Cpu;
  /** Runs a script of `images/` as root on Debian. The first argument is the file to make. All paths are in the cache. */
  run(script: string, args: string[], context: Context): Promise<void>;
}

export const hostBuilder: Builder & { available(): boolean } = {
  get cpu() {
    return cpuOf(machine());
  },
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
    const output: string[] = [];
    createInterface({ input: child.all }).on("line", follow(output, context));
    const { failed } = await child;
    context.signal.throwIfAborted();
    if (failed) throw buildFailed(script, output);
  },
};

/** Shows each line as progress, and keeps the last few in `lines`. */
export function follow(lines: string[], context: Context): (line: string) => void {
  return (line) => {
    if (lines.push(line) > 12) lines.shift();
    progress(context, line);
  };
}

export function buildFailed(script: string, output: string[]): LabError {
  return new LabError({
    category: "infrastructure",
    code: "image.build",
    subject: script,
    message: `Building the lab's images failed in ${script}:\n${output.join("\n")}`,
    fix: "Check that Debian's package servers can be reached and that the disk has room, then run it again.",
  });
}
