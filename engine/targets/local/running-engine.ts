import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import Docker from "dockerode";
import { execa } from "execa";
import { LabError, messageOf } from "../../contracts/error.js";

/** The socket of the engine that the `docker` command would use, if there is one. */
export async function findEngineSocket(): Promise<string | undefined> {
  if (process.env.DOCKER_HOST) return socketOf(process.env.DOCKER_HOST);
  const format = "{{.Endpoints.docker.Host}}";
  const { stdout } = await execa("docker", ["context", "inspect", "--format", format], {
    reject: false,
    timeout: 5000,
  });
  const candidates = [
    ...(/^(unix|npipe):/.test(stdout) ? [socketOf(stdout)] : []),
    ...["/var/run/docker.sock", join(homedir(), ".docker", "run", "docker.sock"), "//./pipe/docker_engine"],
  ];
  for (const socketPath of candidates.filter((path) => existsSync(path))) {
    // A stale socket is no engine, but one that refuses us is worth an error of its own.
    const refusal = await new Docker({ socketPath, timeout: 5000 }).ping().then(() => "", messageOf);
    if (!refusal.includes("ECONNREFUSED")) return socketPath;
  }
  return undefined;
}

export async function connectTo(socketPath: string): Promise<Docker> {
  const probe = new Docker({ socketPath, timeout: 10_000 }).info() as Promise<{ SecurityOptions?: string[] }>;
  const info = await probe.catch((error: unknown) => {
    const fix = "Start Docker, and check that `docker ps` works for this user.";
    throw unfit(`The Docker engine at ${socketPath} does not answer: ${messageOf(error)}`, fix);
  });
  if (info.SecurityOptions?.some((option) => /name=(rootless|userns)/.test(option))) {
    const fix = "Use an engine that runs as root, or run as root with LABWRIGHT_ENGINE=private.";
    throw unfit(`The Docker engine at ${socketPath} uses user namespaces, where the guests cannot run.`, fix);
  }
  return new Docker({ socketPath });
}

function socketOf(host: string): string {
  const path = /^(?:unix|npipe):\/\/(.+)$/.exec(host)?.[1];
  if (path) return path;
  const fix = "Unset DOCKER_HOST, or point it at a socket on this machine.";
  throw unfit("DOCKER_HOST names a remote engine, and a local lab is reached only through 127.0.0.1.", fix);
}

function unfit(message: string, fix: string): LabError {
  return new LabError({ category: "infrastructure", code: "docker.unusable", subject: "Docker", message, fix });
}
