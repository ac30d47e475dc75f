import { STATUS_CODES, type IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { attempt } from "es-toolkit/util";
import { WebSocketServer } from "ws";
import { MANAGER } from "../engine/access/codes.js";
import { requireOwnOrigin } from "./address.js";
import { CLOSED, SOCKET_PROTOCOL } from "./api.js";
import type { Portal } from "./portal.js";
import { Refusal, statusOf } from "./refusal.js";
import type { Role, Terminal } from "./terminal.js";

const PATH = /^\/api\/seats\/(\d+)\/terminals\/(\w+)(\?watch)?$/;
const RECHECK_MS = 2000;
const SILENT_MS = 30_000;

const server = new WebSocketServer({
  noServer: true,
  clientTracking: false,
  maxPayload: 2 ** 20,
  handleProtocols: () => SOCKET_PROTOCOL,
});

/** The portal's only socket. */
export function upgradeTerminal(portal: Portal, request: IncomingMessage, socket: Duplex, head: Buffer): void {
  const admit = (): { terminal: Terminal; role: Role } => {
    requireOwnOrigin(request, portal.address);
    const holder = portal.holderOfToken(request.headers["sec-websocket-protocol"]?.split(/, */)[1]);
    const [, number, id = "", watches] = PATH.exec(request.url ?? "") ?? [];
    const terminal = portal.seatFor(holder, number).terminals.get(id);
    if (!terminal) throw new Refusal(404, "There is no such terminal.");
    const isInstructor = portal.isClass && holder.seat === MANAGER.seat;
    return { terminal, role: !isInstructor ? "student" : watches ? "watching" : "typing" };
  };
  const [error, admitted] = attempt(admit);
  if (!admitted) return refuseSocket(socket, error);
  server.handleUpgrade(request, socket, head, (client) => {
    let heardAt = Date.now();
    // A code may be revoked, or a seat expire, while it is open.
    const timer = setInterval(() => {
      if (Date.now() - heardAt > SILENT_MS) client.terminate();
      else if (attempt(admit)[0]) {
        client.removeAllListeners("message").close(CLOSED.refused);
        socket.end();
      } else client.ping();
    }, RECHECK_MS);
    client
      .on("pong", () => (heardAt = Date.now()))
      .on("close", () => clearInterval(timer))
      .on("error", () => {});
    admitted.terminal.attach(client, admitted.role);
  });
}

export function refuseSocket(socket: Duplex, error: unknown): void {
  const status = statusOf(error);
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`);
}
