import { createInterface } from "node:readline";
import { PassThrough, type Writable } from "node:stream";
import type { Command } from "commander";
import { toLabError } from "../../engine/contracts/error.js";
import type { SshHost } from "../../engine/host/hosts.js";
import { defineVerb, perform, type CommonOptions } from "../verb.js";

interface Result {
  node: string;
  exitCode: number;
  stdout?: string;
  stderr?: string;
  error?: { code: string; message: string; fix: string };
}

export function register(program: Command): void {
  defineVerb(program, "exec", "run a command as root on one node or all, and return its exit code")
    .argument("<node>", "its name, its number, or `all`")
    .argument("<command...>", "the command and its arguments, after --")
    .action((node: string, command: string[], options: CommonOptions) =>
      perform(options, async ({ signal, ...run }) => {
        const { machineNamed, runningLab } = await import("../../stacks/running-lab.js");
        const [lab, { withHosts }] = await Promise.all([
          runningLab(options.file, { signal, ...run }),
          import("../../engine/host/hosts.js"),
        ]);
        const machines = node === "all" ? lab.machines : [machineNamed(lab, node)];
        const mode = { json: Boolean(options.json), alone: node !== "all", signal };
        const results = await withHosts(machines, (hosts) =>
          Promise.all(machines.map(({ name }) => runOn(hosts.get(name), command, mode))),
        );
        const exitCode = results.find((result) => result.exitCode !== 0)?.exitCode ?? 0;
        return { json: { ok: exitCode === 0, results }, text: "", exitCode };
      }),
    );
}

/** Alone, a node has our streams as they are. Among others, its lines carry its name, and its failure stops no other. */
async function runOn(
  host: SshHost,
  command: string[],
  { json, alone, signal }: { json: boolean; alone: boolean; signal: AbortSignal },
): Promise<Result> {
  const outlet = (stream: Writable): Outlet => {
    if (json) return collecting();
    return alone ? { stream, end: () => undefined } : prefixing(`${host.name}: `, stream);
  };
  const [stdout, stderr] = [outlet(process.stdout), outlet(process.stderr)];
  const stdin = alone && !process.stdin.isTTY ? process.stdin : undefined;
  try {
    const exitCode = await host.stream(command, { stdin, stdout: stdout.stream, stderr: stderr.stream, signal });
    return { node: host.name, exitCode, stdout: stdout.end(), stderr: stderr.end() };
  } catch (cause) {
    if (alone) throw cause;
    const { exitCode, fields } = toLabError(cause);
    if (!json) console.error(`${host.name}: ${fields.message}`);
    return { node: host.name, exitCode, error: { code: fields.code, message: fields.message, fix: fields.fix } };
  } finally {
    stdin?.destroy();
  }
}

interface Outlet {
  stream: Writable;
  /** Returns the text, if it was collected. */
  end(): string | undefined;
}

function collecting(): Outlet {
  const chunks: Buffer[] = [];
  const stream = new PassThrough().on("data", (chunk: Buffer) => chunks.push(chunk));
  return { stream, end: () => Buffer.concat(chunks).toString() };
}

function prefixing(prefix: string, to: Writable): Outlet {
  const stream = new PassThrough();
  createInterface({ input: stream }).on("line", (line) => to.write(`${prefix}${line}\n`));
  return { stream, end: () => void stream.end() };
}
