import { machine, totalmem } from "node:os";
import type Docker from "dockerode";
import { outage } from "../../../contracts/error.js";
import type { Context } from "../../../contracts/events.js";
import { cacheFolder } from "../../../workstation/paths.js";
import { cpuOf } from "../cpu.js";
import { type Builder, hostBuilder } from "../images/builder.js";
import { containerBuilder } from "../images/container-builder.js";
import { PrivateEngine } from "./private-engine.js";
import { connectTo, type EngineHost, findEngineSocket, thisSystem } from "./running-engine.js";

export const PRIVATE = "private";

export interface Engine {
  docker: Docker;
  /** The path of its socket, or `private`. */
  address: string;
  host: EngineHost;
  /** Only for the private engine, which cannot publish ports: a folder for sockets that both sides see. */
  socketFolder?: string;
  builder: Builder;
  release(): Promise<void>;
}

/** The running engine's where there is one, else the private one's. */
export async function engineAddress(): Promise<string> {
  return process.env.LABWRIGHT_ENGINE === PRIVATE ? PRIVATE : ((await findEngineSocket()) ?? PRIVATE);
}

export async function connectEngine(context: Context, address?: string): Promise<Engine> {
  address ??= await engineAddress();
  return address === PRIVATE ? privateEngine(context) : runningEngine(address);
}

/** Where the private engine would run. Starts nothing. */
export function privateHost(): EngineHost {
  if (!isRootOnLinux()) {
    throw outage(
      "docker.missing",
      "A local lab needs a Docker engine, and none is running.",
      "Install and start Docker. On Linux you can run as root instead, and Labwright starts an engine of its own.",
      "Docker",
    );
  }
  return { cpu: cpuOf(machine()), system: thisSystem(), memory: totalmem(), dataFolder: cacheFolder() };
}

async function runningEngine(address: string): Promise<Engine> {
  const { docker, host } = await connectTo(address);
  const buildsHere = isRootOnLinux() && hostBuilder.available() && hostBuilder.cpu === host.cpu;
  const builder = buildsHere ? hostBuilder : containerBuilder(docker, host.cpu);
  return { docker, address, host, builder, release: () => Promise.resolve() };
}

async function privateEngine(context: Context): Promise<Engine> {
  const host = privateHost();
  const engine = new PrivateEngine();
  await engine.acquire(context);
  return {
    docker: engine.docker,
    address: PRIVATE,
    host,
    socketFolder: engine.runFolder,
    builder: hostBuilder,
    release: () => engine.release(),
  };
}

function isRootOnLinux(): boolean {
  return process.platform === "linux" && process.getuid?.() === 0;
}
