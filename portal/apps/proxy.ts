// Carries a request over SSH to a port of one of the seat's nodes.
import {
  request as httpRequest,
  type ClientRequest,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  type ServerResponse,
} from "node:http";
import { isIP } from "node:net";
import { pipeline, type Duplex } from "node:stream";
import { connect as connectTls } from "node:tls";
import { omit } from "es-toolkit";
import { attempt } from "es-toolkit/util";
import { dialNode } from "../../engine/access/forward.js";
import type { Portal } from "../portal.js";
import { failureOf, Refusal, statusOf } from "../refusal.js";
import { refuseSocket } from "../sockets.js";
import { admit, COOKIE, ENTRANCE, passOf } from "./links.js";
import { targetOf, type Target } from "./targets.js";

const RECHECK_MS = 2000;
const FOR_ONE_HOP = ["connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "upgrade"];
// They would hold for the portal's name too, or let a page outlive its application.
const NOT_FOR_APPS = ["strict-transport-security", "clear-site-data", "alt-svc", "service-worker-allowed"];

export async function serveApp(portal: Portal, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const fail = (error: unknown): void => {
    if (response.headersSent) return void response.destroy();
    const { message, fix = "" } = failureOf(error);
    response
      .writeHead(statusOf(error), { "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff" })
      .end(`${message}\n${fix}\n`);
  };
  try {
    if (portal.address.appsPort && request.url?.startsWith(ENTRANCE)) return enter(portal, request, response);
    const { onward, target } = await forward(portal, request, response);
    onward
      .on("error", (error) => fail(silent(target, error)))
      .on("response", (answer) => {
        response.writeHead(answer.statusCode ?? 502, headersBack(answer, target));
        pipeline(answer, response, () => {});
      });
    request.pipe(onward);
  } catch (error) {
    fail(error);
  }
}

export async function upgradeApp(
  portal: Portal,
  request: IncomingMessage,
  socket: Duplex,
  head: Buffer,
): Promise<void> {
  try {
    const { onward, target } = await forward(portal, request, socket, {
      connection: "upgrade",
      upgrade: request.headers.upgrade,
    });
    onward.on("error", (error) => refuseSocket(socket, silent(target, error)));
    onward.on("response", ({ statusCode = 502 }) => refuseSocket(socket, new Refusal(statusCode, "")));
    onward.on("upgrade", (answer, far, farHead) => {
      const headers = { ...headersBack(answer, target), connection: "upgrade", upgrade: answer.headers.upgrade };
      const lines = Object.entries(headers).flatMap(([name, value]) =>
        [value ?? []].flat().map((one) => `${name}: ${one}\r\n`),
      );
      socket.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("")}\r\n`);
      socket.write(farHead);
      far.write(head);
      pipeline(socket, far, socket, () => {});
    });
    onward.end();
  } catch (error) {
    refuseSocket(socket, error);
  }
}

function enter(portal: Portal, request: IncomingMessage, response: ServerResponse): void {
  const [, pass = "", rest] = /^([\w-]*)[/\\]*(.*)/.exec(request.url?.slice(ENTRANCE.length) ?? "") ?? [];
  admit(portal, request, pass);
  response
    .writeHead(303, { location: `/${rest}`, "set-cookie": `${COOKIE}=${pass}; Path=/; Secure; HttpOnly; SameSite=Lax` })
    .end();
}

async function forward(
  portal: Portal,
  request: IncomingMessage,
  client: Duplex | ServerResponse,
  more: OutgoingHttpHeaders = {},
): Promise<{ onward: ClientRequest; target: Target }> {
  const pass = passOf(portal, request);
  const { seat, id } = admit(portal, request, pass);
  const [scheme, { host = "", origin, cookie }] = [portal.address.url.protocol.slice(0, -1), request.headers];
  if (origin !== undefined && origin !== `${scheme}://${host}`)
    throw new Refusal(403, "The request comes from another site.");
  if (portal.address.appsPort && request.headers["service-worker"])
    throw new Refusal(403, "Applications share this address, so none may install a service worker.");
  const lab = await seat.lab();
  const target = await targetOf(lab, id, portal.context.signal);
  const tunnel = await dialNode(lab, target.node, target.port).catch((error: unknown) =>
    Promise.reject(silent(target, error)),
  );
  const timer = setInterval(() => attempt(() => admit(portal, request, pass))[0] && client.destroy(), RECHECK_MS);
  const end = (): void => void (clearInterval(timer), tunnel.destroy());
  tunnel.on("error", () => {});
  if (client.destroyed) end();
  else client.once("close", end);

  // SSH has proven which node this is, and a lab's certificates are its own.
  const servername = target.host && !isIP(target.host) ? target.host : undefined;
  const socket = target.hasTls ? connectTls({ socket: tunnel, servername, rejectUnauthorized: false }) : tunnel;
  const cookies = cookie
    ?.split(/; */)
    .filter((one) => !one.startsWith(`${COOKIE}=`))
    .join("; ");
  const headers = {
    ...omit(request.headers, [...FOR_ONE_HOP, "cookie", "forwarded", "x-forwarded-for"]),
    ...(cookies && { cookie: cookies }),
    // An application compares the two.
    ...(target.host && {
      host: target.host,
      ...(origin && { origin: `${target.hasTls ? "https" : "http"}://${target.host}` }),
    }),
    // Rancher builds its links from the last.
    ...{ "x-forwarded-proto": scheme, "x-forwarded-host": host, "x-api-host": host },
    ...more,
  };
  return {
    target,
    onward: httpRequest({ method: request.method, path: request.url, headers, createConnection: () => socket }),
  };
}

function headersBack({ headers }: IncomingMessage, { host }: Target): OutgoingHttpHeaders {
  const { location, "set-cookie": cookies = [] } = headers;
  const moved =
    location && URL.canParse(location) && new URL(location).hostname === host ? new URL(location) : undefined;
  return {
    ...omit(headers, [...FOR_ONE_HOP, ...NOT_FOR_APPS]),
    // The address is the pass.
    "referrer-policy": "same-origin",
    ...(moved && { location: moved.pathname.replace(/^\/+/, "/") + moved.search }),
    "set-cookie": cookies
      .filter((one) => !one.trim().startsWith(COOKIE))
      .map((one) => one.replace(/;\s*domain\s*=[^;]*/gi, "")),
  };
}

function silent({ node, port }: Target, error: unknown): Refusal {
  return new Refusal(
    502,
    `Nothing answers at port ${port} of ${node}. ${failureOf(error).message}`,
    "Check that the application runs, and then reload.",
  );
}
