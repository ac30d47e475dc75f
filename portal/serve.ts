import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import type { Duplex } from "node:stream";
import { changePortal, linkOf, MANAGER, revoke } from "../engine/access/codes.js";
import { describeTarget } from "../engine/catalogue.js";
import { messageOf, outage } from "../engine/contracts/error.js";
import type { Context } from "../engine/contracts/events.js";
import { findLessons } from "../engine/lessons/format/find.js";
import { addressOf, hostOf, type Listening } from "./address.js";
import { makeApp } from "./app.js";
import { serveApp, upgradeApp } from "./apps/proxy.js";
import { ownCertificate, readCertificate, type Certificate } from "./certificate.js";
import { Portal } from "./portal.js";
import type { Site } from "./site.js";
import { upgradeTerminal } from "./sockets.js";
import { watchSeats } from "./watch.js";

export interface PortalOptions extends Listening {
  lessons?: string;
  interval: number;
  revoke?: boolean;
}

/** Until it is interrupted. `url` signs the lab's owner or the instructor in. */
export async function servePortal(
  site: Site,
  options: PortalOptions,
  { signal }: Context,
  onListening: (said: { url: string; notes: string[] }) => void,
): Promise<void> {
  const address = addressOf(options, Boolean(describeTarget(site.plan)?.onLoopback));
  if (options.lessons) findLessons(options.lessons);
  const { url, hasTls, hasProxy, appsDomain } = address;
  const names = [url.hostname.replace(/[[\]]/g, ""), ...(appsDomain ? [`*.${appsDomain}`] : [])];
  const made = hasTls && !options.cert ? await ownCertificate(site.folder, names) : undefined;
  const tls = options.cert && options.key ? readCertificate({ cert: options.cert, key: options.key }) : made;

  const portal = new Portal(site, address, options.lessons, { signal, emit() {} });
  const [app, servers, sockets] = [makeApp(portal), [] as Server[], new Set<Socket>()];
  async function listen(port: number, isForApps: (request: IncomingMessage) => boolean): Promise<number> {
    const server = serverWith(tls, (request, response) =>
      isForApps(request) ? void serveApp(portal, request, response) : void app(request, response),
    );
    server.on("upgrade", (request: IncomingMessage, socket: Duplex, head: Buffer) => {
      socket.on("error", () => {});
      void (isForApps(request) ? upgradeApp : upgradeTerminal)(portal, request, socket, head);
    });
    server.on("connection", (socket: Socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
    servers.push(server);
    await once(server.listen(port, options.host), "listening").catch((cause: unknown) => {
      throw outage(
        "portal.listen",
        `The portal cannot listen on ${options.host}:${port}: ${messageOf(cause)}`,
        "Choose another --port or --host.",
      );
    });
    return (server.address() as AddressInfo).port;
  }

  try {
    const port = await listen(
      options.port,
      (request) =>
        hostOf(request) !== url.hostname && Boolean(appsDomain) && hostOf(request).endsWith(`.${appsDomain}`),
    );
    if (!options.url && !hasProxy) url.port = `${port}`;
    if (!appsDomain && !hasProxy) address.appsPort = await listen(options.port && port + 1, () => true);
    if (options.revoke) revoke(site.folder, [MANAGER.seat]);
    changePortal(site.folder, (record) => (record.url = url.origin));
    const notes = [
      made && `It has made its own certificate, so browsers will warn. Its SHA-256 fingerprint is ${made.fingerprint}.`,
      address.appsPort && `Students' applications are on port ${address.appsPort}.`,
      hasProxy && !appsDomain && "Without --apps-domain, students cannot open their applications.",
    ];
    onListening({ url: linkOf(portal.record(), MANAGER), notes: notes.filter((note) => typeof note === "string") });
    await watchSeats(portal, options.interval);
  } finally {
    for (const server of servers) server.close();
    for (const socket of sockets) socket.destroy();
    portal.close();
  }
}

function serverWith(
  tls: Certificate | undefined,
  answer: (request: IncomingMessage, response: ServerResponse) => void,
): Server {
  return tls ? createTlsServer({ cert: tls.cert, key: tls.key }, answer) : createServer(answer);
}
