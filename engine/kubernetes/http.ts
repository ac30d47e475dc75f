import { once } from "node:events";
import { Agent, type ClientRequestArgs, type IncomingMessage, request as httpRequest } from "node:http";
import { connect as connectTcp, isIP } from "node:net";
import type { Duplex } from "node:stream";
import { connect as connectTls } from "node:tls";
import type { z } from "zod";
import type { Host } from "../contracts/host.js";
import { excerpt } from "../contracts/phrases.js";
import { inTime } from "./deadline.js";
import type { Credentials } from "./kubeconfig.js";

export type { Credentials };

export interface Server {
  /** The node that dials. Without it, the workstation does. */
  from?: Pick<Host, "connect" | "connectSocket" | "answerSeconds">;
  address: string;
  port: number;
  /** A Unix socket on `from`, which takes the place of the address and port. */
  socket?: string;
  /** `unverified` is only for fetching a CA, and must carry no secret. */
  tls?: Credentials | { ca: string[] } | "unverified";
  /** The name to ask for, and to expect in the certificate, if not the address. */
  servername?: string;
  /** Without it, each request has a connection of its own. */
  pool?: Agent;
}

export interface Request {
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  /** The Host header, where it is not the server's address. */
  host?: string;
  headers?: Record<string, string>;
  json?: unknown;
  timeoutSeconds?: number;
}

export interface Reply {
  status: number;
  body: string;
  /** The server's clock, in milliseconds; NaN if it did not say. */
  date: number;
}

/** A node's first call includes the SSH login. */
export const DIAL_SECONDS = 8;
const REPLY_SECONDS = 5;
// Well short of the 90 s after which an API server drops an idle connection, which can go unnoticed through SSH.
const IDLE_SECONDS = 20;
const LARGEST_BODY = 16 * 1024 * 1024;

export async function send(server: Server, request: Request, signal?: AbortSignal): Promise<Reply> {
  const overrun = `no reply from ${server.address}:${server.port}`;
  const limit = { seconds: request.timeoutSeconds ?? REPLY_SECONDS, peer: server.from, signal, overrun };
  if (server.pool) return inTime(limit, (signal) => exchange(server, request, { agent: server.pool }, signal));
  const connection = await open(server, signal);
  try {
    const route = { createConnection: () => connection };
    return await inTime(limit, (signal) => exchange(server, request, route, signal));
  } finally {
    connection.destroy();
  }
}

/** The same server, with its connections kept open until `lifetime` aborts. */
export function keptAlive(server: Server, lifetime: AbortSignal): Server {
  const pool = new Agent({ keepAlive: true, timeout: IDLE_SECONDS * 1000 });
  pool.createConnection = (_options, done) => {
    const finish = done as (error: unknown, connection?: Duplex) => void;
    open(server, lifetime).then((connection) => finish(null, connection), finish);
    return undefined;
  };
  lifetime.addEventListener("abort", () => pool.destroy());
  return { ...server, pool };
}

export function parseJson<T>(reply: Reply, schema: z.ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(reply.body));
  } catch (cause) {
    throw new Error(`unexpected reply: ${describeReply(reply)}`, { cause });
  }
}

export function describeReply({ status, body }: Pick<Reply, "status" | "body">): string {
  return `HTTP ${status} "${excerpt(body)}"`;
}

export async function open(server: Server, signal?: AbortSignal): Promise<Duplex> {
  const { address, port, tls } = server;
  const limit = { seconds: DIAL_SECONDS, peer: server.from, signal, overrun: `no connection to ${address}:${port}` };
  const socket = await inTime(limit, async (signal) => {
    const opened = await dial(server, signal);
    // A request reports the errors that matter. One that comes after it must not end the process.
    opened.on("error", () => {});
    if (signal.aborted) opened.destroy();
    return opened;
  });
  if (!tls) return socket;
  try {
    const host = server.servername ?? address;
    const trust = tls === "unverified" ? { rejectUnauthorized: false } : { ...tls, rejectUnauthorized: true };
    const secured = connectTls({ ...trust, socket, host, servername: isIP(host) ? undefined : host });
    return secured.on("error", () => {}).on("close", () => socket.destroy());
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

async function dial({ from, address, port, socket: path }: Server, signal: AbortSignal): Promise<Duplex> {
  if (from) return path ? from.connectSocket(path, { signal }) : from.connect(address, port, { signal });
  const socket = connectTcp({ host: address, port, noDelay: true });
  try {
    await once(socket, "connect", { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error instanceof AggregateError ? error.errors[0] : error;
  }
}

async function exchange(
  server: Server,
  request: Request,
  route: ClientRequestArgs,
  signal: AbortSignal,
): Promise<Reply> {
  const body = request.json === undefined ? undefined : JSON.stringify(request.json);
  const headers = {
    host: request.host ?? `${server.address}:${server.port}`,
    "user-agent": "labwright",
    ...(body && { "content-type": "application/json", "content-length": Buffer.byteLength(body) }),
    ...request.headers,
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = { ...route, method: request.method, path: request.path, headers, signal };
    httpRequest(options, resolve).on("error", reject).end(body);
  });
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LARGEST_BODY) throw new Error(`the reply from ${server.address}:${server.port} is too large`);
    chunks.push(chunk);
  }
  const date = Date.parse(response.headers.date ?? "");
  return { status: response.statusCode ?? 0, body: Buffer.concat(chunks).toString(), date };
}
