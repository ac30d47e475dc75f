import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, isIP } from "node:net";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { type Board, renderBoard } from "../../engine/class/board-page.js";
import type { SeatHealth } from "../../engine/class/seat.js";
import { messageOf, outage } from "../../engine/contracts/error.js";
import type { Context } from "../../engine/contracts/events.js";
import { CONTENT_POLICY } from "../../engine/report/html.js";
import { type Choice, type Classroom, labelOf, openClass } from "./classroom.js";
import { classHealth } from "./health.js";

// The page comes from memory, so fetching it costs the seats nothing.
const REFRESH_SECONDS = 3;

export interface Listening {
  host: string;
  port: number;
}

/** Checks the seats round after round, `interval` seconds apart, and serves what it knows, until it is interrupted. */
export async function runBoard(
  choice: Choice & Listening & { interval: number },
  onListening: (url: string) => void,
  context: Context,
): Promise<void> {
  const { signal } = context;
  let board = unchecked(openClass(choice), []);
  const server = await serveBoard(choice, () => board);
  onListening(server.url);
  const onSeat = (health: SeatHealth): void => {
    board = { ...board, seats: board.seats.map((old) => (old.seat === health.seat ? health : old)) };
  };
  while (!signal.aborted) {
    try {
      // Anew, for latecomers.
      const room = openClass(choice);
      board = { ...unchecked(room, board.seats), trouble: board.trouble };
      const seats = await classHealth(room, { by: { timeoutSeconds: 0 }, onSeat }, { signal, emit() {} });
      board = { name: room.name, seats };
    } catch (error) {
      const seats = board.seats.map((seat): SeatHealth => ({ ...seat, state: "unknown" }));
      board = { ...board, seats, trouble: `The seats cannot be checked: ${messageOf(error)}` };
    }
    await sleep(choice.interval * 1000, undefined, { signal }).catch(() => undefined);
  }
  server.close();
}

export async function serveBoard(
  { host, port }: Listening,
  current: () => Board,
): Promise<{ url: string; close(): void }> {
  const server = createServer((request, response) => answer(request, response, host, current));
  await once(server.listen(port, host), "listening").catch((cause: unknown) => {
    const message = `The board cannot listen on ${host}:${port}: ${messageOf(cause)}`;
    throw outage("board.listen", message, "Choose another --port or --host.");
  });
  return {
    url: `http://${isIP(host) === 6 ? `[${host}]` : host}:${(server.address() as AddressInfo).port}/`,
    close: () => void server.close().closeAllConnections(),
  };
}

function answer(request: IncomingMessage, response: ServerResponse, host: string, current: () => Board): void {
  const asked = (request.headers.host ?? "").replace(/:\d+$|[[\]]/g, "").toLowerCase();
  // Any other name could be one that a web page has pointed at this machine, to read the board.
  if (!isIP(asked) && !["localhost", host, hostname()].some((name) => name.toLowerCase() === asked))
    response.writeHead(421).end();
  else if (request.method !== "GET" && request.method !== "HEAD") response.writeHead(405, { Allow: "GET, HEAD" }).end();
  else if (request.url?.split("?")[0] !== "/") response.writeHead(404).end();
  else {
    const headers = {
      "Content-Type": "text/html; charset=utf-8",
      "Cache-Control": "no-store",
      "Content-Security-Policy": CONTENT_POLICY,
    };
    response.writeHead(200, headers).end(renderBoard(current(), REFRESH_SECONDS));
  }
}

function unchecked(room: Classroom, known: SeatHealth[]): Board {
  const seats = room.seats.map((seat): SeatHealth => {
    const earlier = known.find((health) => health.seat === seat.number);
    return { state: "unknown", checks: [], causes: [], ...earlier, ...labelOf(room, seat) };
  });
  return { name: room.name, seats };
}
