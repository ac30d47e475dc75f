import { hostname, release } from "node:os";
import { join } from "node:path";
import Docker from "dockerode";
import { execa } from "execa";
import { codeOf, LabError, messageOf, outage } from "../../../contracts/error.js";
import { stretch } from "../../../host/pace.js";
import { userHome } from "../../../workstation/account.js";
import { type Cpu, cpuOf } from "../cpu.js";
import type { System } from "../remedies.js";
import { apiVersionFor } from "./api-version.js";
import { Podman } from "./podman.js";

const answerMs = (): number => Math.round(10_000 * stretch());

interface Info {
  Architecture: string;
  DockerRootDir: string;
  KernelVersion: string;
  MemTotal: number;
  Name: string;
  OperatingSystem: string;
  OSType: string;
  SecurityOptions?: string[] | null;
}

/** The machine that an engine runs on. */
export interface EngineHost {
  cpu: Cpu;
  system: System;
  /** In bytes. */
  memory: number;
  /** Where the engine keeps its data. */
  dataFolder: string;
}

/** The socket of the engine that the `docker` command would use, if there is one. */
export async function findEngineSocket(): Promise<string | undefined> {
  if (process.env.DOCKER_HOST) return socketOf(process.env.DOCKER_HOST);
  const format = "{{.Endpoints.docker.Host}}";
  const { stdout } = await execa("docker", ["context", "inspect", "--format", format], {
    reject: false,
    timeout: answerMs(),
  });
  const candidates = [
    ...(/^(unix|npipe):/.test(stdout) ? [socketOf(stdout)] : []),
    ...["/var/run/docker.sock", join(userHome(), ".docker", "run", "docker.sock"), "//./pipe/docker_engine"],
  ];
  for (const socketPath of candidates) {
    // A stale socket is no engine, but one that refuses us is worth an error of its own.
    const refusal = await new Docker({ socketPath, timeout: answerMs() }).ping().then(() => undefined, codeOf);
    if (!/^E(CONNREFUSED|NOENT|NOTSOCK|NOTDIR)$/.test(refusal ?? "")) return socketPath;
  }
  return undefined;
}

export async function connectTo(socketPath: string): Promise<{ docker: Docker; host: EngineHost }> {
  const engine = `The Docker engine at ${socketPath}`;
  const silent = (error: unknown): never => {
    const fix =
      codeOf(error) === "EACCES"
        ? `Join the group that owns the socket, and log in again. For Docker: \`sudo usermod -aG docker $USER\`.`
        : "Start Docker, and check that `docker ps` works for this user.";
    throw unfit(`${engine} does not answer: ${messageOf(error)}`, fix);
  };
  const about = await new Docker({ socketPath, timeout: answerMs() }).version().catch(silent);
  const api = apiVersionFor(about);
  if (!api) throw unfit(`${engine} is version ${about.Version}, which is too old.`, "Install Docker 24 or later.");
  const options = { socketPath, version: `v${api}` };
  const info = (await new Docker({ ...options, timeout: answerMs() }).info().catch(silent)) as Info;
  const isPodman = about.Components?.some(({ Name }) => Name === "Podman Engine") ?? false;
  const system = systemOf(info, isPodman);

  if (info.OSType !== "linux") {
    const fix = "Switch it to Linux containers: `docker desktop engine use linux`.";
    throw unfit(`${engine} runs ${info.OSType} containers, and the guests are Linux.`, fix);
  }
  if (info.SecurityOptions?.some((option) => /name=(rootless|userns)/.test(option))) {
    const fix =
      system === "podman-machine"
        ? "Run `podman machine stop`, `podman machine set --rootful` and `podman machine start`."
        : "Use an engine that runs as root, or run as root with LABWRIGHT_ENGINE=private.";
    throw unfit(`${engine} uses user namespaces, where the guests cannot run.`, fix);
  }
  return {
    docker: isPodman ? new Podman(options) : new Docker(options),
    host: { cpu: cpuOf(info.Architecture), system, memory: info.MemTotal, dataFolder: info.DockerRootDir },
  };
}

export function thisSystem(): System {
  return isWsl(release()) ? "wsl" : "linux";
}

function systemOf({ OperatingSystem, KernelVersion, Name }: Info, isPodman: boolean): System {
  if (OperatingSystem.includes("Docker Desktop")) return isWsl(KernelVersion) ? "docker-desktop-wsl" : "docker-desktop";
  if (process.platform === "linux" && KernelVersion === release() && Name === hostname()) return thisSystem();
  if (isPodman) return "podman-machine";
  return Name === "colima" ? "colima" : "other";
}

function isWsl(kernel: string): boolean {
  return /microsoft/i.test(kernel);
}

function socketOf(host: string): string {
  const path = /^(?:unix|npipe):\/\/(.+)$/.exec(host)?.[1];
  if (path) return path;
  const fix = "Unset DOCKER_HOST, or point it at a socket on this machine.";
  throw unfit("DOCKER_HOST names a remote engine, and a local lab is reached only through 127.0.0.1.", fix);
}

function unfit(message: string, fix: string): LabError {
  return outage("docker.unusable", message, fix, "Docker");
}
