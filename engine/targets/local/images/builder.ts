import { existsSync } from "node:fs";
import { machine } from "node:os";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { LabError, outage } from "../../../contracts/error.js";
import { type Context, progress } from "../../../contracts/events.js";
import { packagePath } from "../../../workstation/paths.js";
import { type Cpu, cpuOf } from "../cpu.js";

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
      throw outage(
        "program.missing",
        "Without Docker, the lab's images are built with apt-get, which this system lacks.",
        "Install and start Docker, or use Debian or Ubuntu.",
        "apt-get",
      );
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
  return outage(
    "image.build",
    `Building the lab's images failed in ${script}:\n${output.join("\n")}`,
    "Check that Debian's package servers can be reached and that the disk has room, then run it again.",
    script,
  );
}
