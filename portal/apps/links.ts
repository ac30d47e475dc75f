// A link is a pass for one application, for one user at one address. It opens nothing of the portal.
import type { IncomingMessage } from "node:http";
import { isSame, sign, type Holder } from "../../engine/access/codes.js";
import { clientOf, hostOf } from "../address.js";
import type { Portal } from "../portal.js";
import { Refusal } from "../refusal.js";
import type { Seat } from "../seat.js";

/** Where the applications share one origin, a link starts with this, and leaves its pass in the cookie. */
export const ENTRANCE = "/.labwright/";
export const COOKIE = "__Host-labwright-app";

export function linkTo(portal: Portal, request: IncomingMessage, holder: Holder, seat: Seat, id: string): string {
  const { url, appsDomain, appsPort } = portal.address;
  const subject = `${holder.seat}-${seat.label.seat}-${id}`;
  const pass = `${subject}-${sign(portal.record(), holder, "app", subject, clientOf(request, portal.address))}`;
  if (appsDomain) return `${url.protocol}//${pass}.${appsDomain}${/:\d+$/.exec(request.headers.host ?? "")?.[0] ?? ""}`;
  if (appsPort) return `https://${hostOf(request)}:${appsPort}${ENTRANCE}${pass}`;
  throw new Refusal(
    501,
    "This portal has no address for applications.",
    "Its operator can give it one with --apps-domain.",
  );
}

export function passOf({ address }: Portal, request: IncomingMessage): string {
  if (address.appsDomain) return hostOf(request).slice(0, -address.appsDomain.length - 1);
  return new RegExp(`(?:^|; *)${COOKIE}=([\\w-]+)`).exec(request.headers.cookie ?? "")?.[1] ?? "";
}

export function admit(portal: Portal, request: IncomingMessage, pass: string): { seat: Seat; id: string } {
  const [, subject = "", user, seat, id = "", signature = ""] = /^((\d+)-(\d+)-(\w+))-(\w+)$/.exec(pass) ?? [];
  const holder = portal.holders().find((one) => `${one.seat}` === user);
  if (!holder || !isSame(sign(portal.record(), holder, "app", subject, clientOf(request, portal.address)), signature))
    throw new Refusal(
      403,
      "This link is not yours, or is no longer valid.",
      "Open the application from your workspace.",
    );
  return { seat: portal.seatFor(holder, seat), id };
}
