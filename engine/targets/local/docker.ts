import { createInterface } from "node:readline";
import { PassThrough, type Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type Docker from "dockerode";
import { pack } from "tar-stream";
import { codeOf, LabError, messageOf } from "../../contracts/error.js";
import type { LabLabels } from "../../contracts/target.js";

export const LAB_LABEL = "labwright.lab-id";
export const NODE_LABEL = "labwright.node";

/** On a guest that was made from a checkpoint: the ID of the container that it carries on from. */
export const INSTANCE_LABEL = "labwright.instance";

export interface ContainerFile {
  /** Absolute. */
  path: string;
  content: string;
  mode?: number;
}

export function labelsOf(mark: LabLabels): Record<string, string> {
  return {
    [LAB_LABEL]: mark.labId,
    "labwright.lab": mark.lab,
    "labwright.owner": mark.owner,
    ...(mark.class && { "labwright.class": mark.class }),
  };
}

export function markIn(labels: Record<string, string | undefined>): LabLabels {
  const [labId = "", lab = "", owner = ""] = [LAB_LABEL, "labwright.lab", "labwright.owner"].map((key) => labels[key]);
  return { labId, lab, owner, class: labels["labwright.class"] };
}

/** A filter for what carries the lab's ID. */
export function marked(mark: LabLabels): { label: string[] } {
  return { label: [`${LAB_LABEL}=${mark.labId}`] };
}

/** The lab's ID keeps apart two labs of one name, which two homes can have. */
export function nameOf(mark: LabLabels, part: string): string {
  return `labwright-${mark.labId}-${part}`;
}

export function statusOf(error: unknown): number | undefined {
  return (error as { statusCode?: number } | undefined)?.statusCode;
}

export async function unlessMissing<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (statusOf(error) === 404) return undefined;
    throw error;
  }
}

/** With its volumes. */
export async function removeContainer(container: Docker.Container): Promise<void> {
  try {
    await unlessMissing(container.remove({ force: true, v: true }));
  } catch (error) {
    // A killed run has begun to remove it.
    if (statusOf(error) !== 409) throw error;
    await unlessMissing(container.wait({ condition: "removed" }));
  }
}

export async function startContainer(container: Docker.Container): Promise<void> {
  try {
    await container.start();
  } catch (error) {
    const alreadyRunning = statusOf(error) === 304;
    if (!alreadyRunning) throw error;
  }
}

/** Files go in as an archive, since a variable or an argument would show a key to anyone who can list containers. */
export async function putFiles(container: Docker.Container, files: ContainerFile[], under = "/"): Promise<void> {
  const archive = pack();
  for (const { path, content, mode = 0o644 } of files) archive.entry({ name: path.slice(1), mode }, content);
  archive.finalize();
  await container.putArchive(archive as unknown as Readable, { path: under });
}

/** Runs a Bash script in a running container, whatever has become of its sshd. */
export async function execute(
  container: Docker.Container,
  script: string,
  args: string[],
  abortSignal: AbortSignal,
): Promise<{ ok: boolean; output: string }> {
  const Cmd = ["bash", "-ec", script, "bash", ...args];
  const execution = await container.exec({ Cmd, AttachStdout: true, AttachStderr: true, Tty: true });
  const output = await text(await execution.start({ Tty: true, abortSignal }));
  for (;;) {
    const { Running, ExitCode } = await execution.inspect();
    if (!Running) return { ok: ExitCode === 0, output: output.trim() };
    await sleep(20, undefined, { signal: abortSignal });
  }
}

/** Starts a container that has a terminal, and returns its exit code once each line has gone to `onLine`. */
export async function runAttached(
  container: Docker.Container,
  onLine: (line: string) => void,
  signal: AbortSignal,
): Promise<number> {
  const input = new PassThrough();
  createInterface({ input })
    .on("line", onLine)
    .on("error", () => undefined);
  // dockerode would send the options as a body too, which Podman types into the terminal.
  const options = { _query: { stream: true, stdout: true, stderr: true }, _body: {} };
  const terminal = await container.attach(options as Docker.ContainerAttachOptions);
  await Promise.all([pipeline(terminal, input, { signal }), container.start()]);
  return ((await container.wait({ abortSignal: signal })) as { StatusCode: number }).StatusCode;
}

/** Podman puts a registry before the name that an image was given. */
export function shortName(image: string): string {
  return image.replace(/^(docker\.io|localhost)\//, "");
}

/** For a container that has a terminal, whose log is plain text. */
export async function lastOutput(container: Docker.Container): Promise<string> {
  return String(await container.logs({ stdout: true, stderr: true, tail: 15 })).trim();
}

/** Pulls and imports report failure inside a reply that began with 200. */
export function finished(docker: Docker, stream: NodeJS.ReadableStream): Promise<void> {
  return new Promise((resolve, reject) => {
    docker.modem.followProgress(stream, (error, events: { error?: string }[]) => {
      const failure = error ?? events.find((event) => event.error)?.error;
      if (failure) reject(engineError(failure));
      else resolve();
    });
  });
}

export function engineError(cause: unknown): LabError {
  return new LabError(
    {
      category: "infrastructure",
      code: "docker.failed",
      subject: "Docker",
      message: `The Docker engine failed: ${messageOf(cause).trim()}`,
      fix: "Check that Docker is running and has free disk, then run the command again.",
    },
    { cause },
  );
}

/** Says so in our words if the engine refused or has gone, and leaves any other error as it is. */
export function blamingEngine(error: unknown): unknown {
  const isEngines = statusOf(error) !== undefined || /^E(CONN|PIPE)/.test(codeOf(error) ?? "");
  return isEngines && !(error instanceof LabError) ? engineError(error) : error;
}
