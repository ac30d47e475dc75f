import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { LabEvent } from "../engine/contracts/events.js";
import { redact } from "../engine/workstation/secrets.js";

// Pulumi stands between a verb and the provider, and passes on only text. This socket carries whole events, one JSON
// document a line. When it closes, the verb has been interrupted or killed, and the provider stops its work.

export const EVENTS_VARIABLE = "LABWRIGHT_EVENTS";

export interface EventReceiver {
  address: string;
  close(): void;
}

export async function receiveEvents(listen: (event: LabEvent) => void): Promise<EventReceiver> {
  const name = `labwright-${randomUUID().slice(0, 13)}`;
  const address = process.platform === "win32" ? `\\\\.\\pipe\\${name}` : join(tmpdir(), `${name}.sock`);
  const senders = new Set<Socket>();
  const server = createServer((socket) => {
    senders.add(socket);
    const lines = createInterface({ input: socket }).on("error", () => socket.destroy());
    // A killed provider can leave half a line.
    lines.on("line", (line) => line.endsWith("}\t") && listen(JSON.parse(line) as LabEvent));
  });
  await once(server.listen(address), "listening");
  return {
    address,
    close() {
      server.close();
      for (const socket of senders) socket.destroy();
    },
  };
}

export function sendEvents(address: string, onClose: () => void): (event: LabEvent) => void {
  const socket = connect(address).on("error", () => socket.destroy());
  socket.on("close", onClose).resume();
  const redacted = (_key: string, value: unknown): unknown => (typeof value === "string" ? redact(value) : value);
  return (event) => {
    // An installer can report faster than the verb reads, and the queue would grow with its output.
    if (event.type === "progress" && socket.writableNeedDrain) return;
    if (socket.writable) socket.write(`${JSON.stringify(event, redacted)}\t\n`);
  };
}
