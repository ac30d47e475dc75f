import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { outage } from "../../../contracts/error.js";
import type { Context } from "../../../contracts/events.js";
import type { LabLabels } from "../../../contracts/target.js";
import { packagePath } from "../../../workstation/paths.js";
import type { Ports } from "../ports.js";
import { Daemon } from "./daemon.js";
import type { Engine } from "./index.js";

export interface Relay {
  /** Where the gateway puts its sockets. */
  folder: string;
  isRunning(): boolean;
  start(ports: Ports, context: Context): Promise<void>;
  stop(): Promise<void>;
}

/** Joins 127.0.0.1 to a gateway on the private engine, whose network we cannot see. Other engines need none. */
export function relayOf(engine: Engine, mark: LabLabels): Relay | undefined {
  if (!engine.socketFolder) return undefined;
  const folder = join(engine.socketFolder, mark.labId);
  const daemon = new Daemon(folder, "relay");
  const isListening = (): boolean => existsSync(join(folder, "listening"));
  return {
    folder,
    isRunning: () => daemon.pid() !== undefined && isListening(),
    async start(ports, context) {
      await mkdir(folder, { recursive: true });
      const program = packagePath("dist", "engine", "targets", "local", "engine", "relay-process.js");
      await daemon.start(process.execPath, [program, folder, JSON.stringify(ports)]);
      if (await daemon.waitUntil(isListening, context.signal)) return;
      const message = `The relay from 127.0.0.1 to the lab did not start:\n${daemon.lastOutput()}`;
      throw outage("local.relay", message, "Run `labwright up` again.");
    },
    async stop() {
      await daemon.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
