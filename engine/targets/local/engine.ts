import { freemem } from "node:os";
import type Docker from "dockerode";
import { LabError } from "../../contracts/error.js";
import type { Context } from "../../contracts/events.js";
import { containerBuilder, hostBuilder, type Builder } from "./builder.js";
import { PrivateEngine } from "./private-engine.js";
import { connectTo, findEngineSocket } from "./running-engine.js";

export const PRIVATE = "private";

export interface Engine {
  docker: Docker;
  /** The path of its socket, or `private`. */
  address: string;
  /** Only for the private engine, which cannot publish ports: a folder for sockets that both sides see. */
  socketFolder?: string;
  builder: Builder;
  freeMemory(): Promise<number>;
  release(): Promise<void>;
}

/** The engine at `address`. Without one: the running engine where there is one, else the private one. */
export async function connectEngine(context: Context, address?: string): Promise<Engine> {
  address ??= process.env.LABWRIGHT_ENGINE === PRIVATE ? PRIVATE : ((await findEngineSocket()) ?? PRIVATE);
  return address === PRIVATE ? privateEngine(context) : runningEngine(address);
}

async function runningEngine(address: string): Promise<Engine> {
  const docker = await connectTo(address);
  return {
    docker,
    address,
    builder: isRootOnLinux() && hostBuilder.available() ? hostBuilder : containerBuilder(docker),
    async freeMemory() {
      // Outside Linux the engine has a VM of its own, of which we can see only the size.
      const { MemTotal } = (await docker.info()) as { MemTotal: number };
      return process.platform === "linux" ? Math.min(MemTotal, freemem()) : MemTotal;
    },
    release: () => Promise.resolve(),
  };
}

async function privateEngine(context: Context): Promise<Engine> {
  if (!isRootOnLinux()) {
    throw new LabError({
      category: "infrastructure",
      code: "docker.missing",
      subject: "Docker",
      message: "A local lab needs a Docker engine, and none is running.",
      fix: "Install and start Docker. On Linux you can run as root instead, and Labwright starts an engine of its own.",
    });
  }
  const engine = new PrivateEngine();
  await engine.acquire(context);
  return {
    docker: engine.docker,
    address: PRIVATE,
    socketFolder: engine.runFolder,
    builder: hostBuilder,
    freeMemory: () => Promise.resolve(freemem()),
    release: () => engine.release(),
  };
}

function isRootOnLinux(): boolean {
  return process.platform === "linux" && process.getuid?.() === 0;
}
