import { createHash } from "node:crypto";
import { createServer } from "node:net";
import { LabError, outage } from "../../contracts/error.js";

export const SERVICES = ["ssh", "api", "http", "https"] as const;
export type Service = (typeof SERVICES)[number];
export type Ports = Record<Service, number>;

// Below the range that systems hand to outgoing connections.
const FIRST_PORT = 20_000;
const BLOCKS = 1_000;
const BLOCK_SIZE = 10;

function portsBy(port: (service: Service, index: number) => number): Ports {
  return Object.fromEntries(SERVICES.map((service, index) => [service, port(service, index)])) as Ports;
}

/** The lab's ports on 127.0.0.1. They follow from its name, so that they stay the same after `recreate`. */
export async function choosePorts(lab: string, wanted: Partial<Ports>): Promise<Ports> {
  await requireFree(Object.values(wanted));
  const home = createHash("sha256").update(lab).digest().readUInt32BE();
  for (let step = 0; step < BLOCKS; step++) {
    const first = FIRST_PORT + ((home + step) % BLOCKS) * BLOCK_SIZE;
    const ports = portsBy((service, index) => wanted[service] ?? first + index);
    const distinct = new Set(Object.values(ports));
    if (distinct.size === SERVICES.length && (await Promise.all([...distinct].map(isFree))).every(Boolean))
      return ports;
  }
  throw portsTaken("No four ports are free on 127.0.0.1 for the lab.");
}

export async function requireFree(ports: number[]): Promise<void> {
  for (const port of ports) if (!(await isFree(port))) throw portsTaken(`Port ${port} of 127.0.0.1 is in use.`);
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().once("error", () => resolve(false));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
  });
}

function portsTaken(message: string): LabError {
  const fix = "Stop the program that listens there, or choose other ports under `target.ports` in the lab file.";
  return outage("local.port-in-use", message, fix);
}
