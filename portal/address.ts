// Where the portal listens, and by which names it may be reached.
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { refusal } from "../engine/contracts/error.js";
import { domainName } from "../engine/spec/fields.js";
import { Refusal } from "./refusal.js";

export interface Listening {
  host: string;
  port: number;
  url?: string;
  cert?: string;
  key?: string;
  proxy?: string;
  appsDomain?: string;
  allowLocal?: boolean;
}

export interface Address {
  /** As its users know it. The port is filled in once it listens. */
  url: URL;
  hasTls: boolean;
  hasProxy: boolean;
  /** Each application has a name in it. */
  appsDomain?: string;
  /** Without such a domain, the applications share this port. */
  appsPort?: number;
}

const isLoopback = (host: string): boolean => /^(127\.[\d.]+|\[?::1\]?|localhost)$/.test(host);

export function addressOf(options: Listening, isOnThisMachine: boolean): Address {
  const { host, url, cert, key, proxy, appsDomain, allowLocal } = options;
  const isShared =
    !isLoopback(host) || proxy !== undefined || (url !== undefined && !isLoopback(new URL(url).hostname));
  const hasTls = !proxy && (isShared || cert !== undefined);
  const wrong = [
    Boolean(cert) !== Boolean(key) && "--cert and --key go together.",
    proxy && (url ?? cert) && "A proxy has the URL and the certificate, so --proxy goes with neither --url nor --cert.",
    proxy && !proxy.startsWith("https:") && "The proxy's URL must be HTTPS.",
    url && url.startsWith("https:") !== hasTls && `The URL must be ${hasTls ? "HTTPS" : "HTTP"}.`,
    appsDomain &&
      !domainName.safeParse(appsDomain).success &&
      "--apps-domain takes a domain, such as apps.example.test.",
  ].find(Boolean);
  if (wrong) throw refusal("usage", wrong, "See --help.");
  if (isShared && isOnThisMachine && !allowLocal) {
    const message =
      "These nodes are containers, and root in one can become root on this machine. Other machines would get such a root shell.";
    throw refusal(
      "portal.local",
      message,
      "Use VMs. If you trust everyone who has a code with this machine, add --allow-local.",
    );
  }
  const name = /^(0\.0\.0\.0|::)$/.test(host) ? hostname().toLowerCase() : isIP(host) === 6 ? `[${host}]` : host;
  return {
    url: new URL(proxy ?? url ?? `${hasTls ? "https" : "http"}://${name}`),
    hasTls,
    hasProxy: proxy !== undefined,
    // Browsers lead all its names to this machine.
    appsDomain: appsDomain ?? (isShared ? undefined : "localhost"),
  };
}

export function hostOf({ headers }: IncomingMessage): string {
  return (headers.host ?? "").replace(/:\d+$/, "").toLowerCase();
}

/** A proxy of ours puts its client last. */
export function clientOf({ headers, socket }: IncomingMessage, { hasProxy }: Address): string {
  const forwarded = hasProxy
    ? String(headers["x-forwarded-for"] ?? "")
        .split(",")
        .at(-1)
        ?.trim()
    : undefined;
  return forwarded || (socket.remoteAddress ?? "");
}

/** Any other name could be one that a web page has pointed at this machine. */
export function requireOwnOrigin(request: IncomingMessage, { url, hasProxy }: Address): void {
  const [host, { origin }] = [hostOf(request), request.headers];
  if (host !== url.hostname && (hasProxy || !(isIP(host.replace(/[[\]]/g, "")) || host === "localhost")))
    throw new Refusal(421, `This portal is at ${url.origin}.`);
  if (origin !== undefined && origin !== (hasProxy ? url.origin : `${url.protocol}//${request.headers.host}`))
    throw new Refusal(403, "The request comes from another site.");
}
