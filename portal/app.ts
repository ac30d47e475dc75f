import express, { type Express, type NextFunction, type Request, type Response } from "express";
import { ipKeyGenerator, rateLimit } from "express-rate-limit";
import { MANAGER } from "../engine/access/codes.js";
import { clientOf, requireOwnOrigin } from "./address.js";
import { CONTENT_POLICY, readAssets } from "./assets.js";
import type { Portal } from "./portal.js";
import { failureOf, Refusal, statusOf } from "./refusal.js";
import { ROUTES, SIGN_IN, type Call, type Route } from "./routes.js";

const WRONG_CODES_A_MINUTE = 10;
const HEADERS = {
  "content-security-policy": CONTENT_POLICY,
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

export function makeApp(portal: Portal): Express {
  const [app, assets] = [express().disable("x-powered-by"), readAssets()];
  app.use((request, response, next) => {
    response.set(HEADERS);
    requireOwnOrigin(request, portal.address);
    const asset = request.method === "GET" && assets.get(request.path);
    if (asset) response.set("cache-control", "no-cache").type(asset.type).send(asset.content);
    else next();
  });
  const limiter = rateLimit({
    ...{ windowMs: 60_000, limit: WRONG_CODES_A_MINUTE, skipSuccessfulRequests: true, validate: false },
    keyGenerator: (request) => ipKeyGenerator(clientOf(request, portal.address)),
    handler: (_request, _response, next) =>
      next(new Refusal(429, "Too many wrong codes have come from your address.", "Wait a minute, and try again.")),
  });
  for (const route of ROUTES) {
    const parsers = route.method === "post" ? [express.json({ limit: "20kb" })] : [];
    app[route.method](
      route.path,
      ...(route.path === SIGN_IN ? [limiter] : []),
      ...parsers,
      async (request, response) => {
        const ended = new AbortController();
        response.on("close", () => ended.abort());
        const result = await underRule(route, { portal, request, response, signal: ended.signal });
        if (!response.headersSent) response.json(result ?? {});
      },
    );
  }
  app.use(() => {
    throw new Refusal(404, "There is no such page.");
  });
  app.use((error: unknown, _request: Request, response: Response, _next: NextFunction) => {
    if (response.headersSent) response.destroy();
    else response.status(statusOf(error)).json({ error: failureOf(error) });
  });
  return app;
}

/** The token comes in a header, which no browser adds by itself. No cookie counts. */
function underRule(route: Route, call: Call): unknown {
  if (route.rule === "anyone") return route.run(call);
  const { portal, request } = call;
  const holder = portal.holderOfToken(request.headers.authorization?.replace(/^Bearer /, ""));
  if (route.rule === "seat") return route.run({ ...call, holder, seat: portal.seatFor(holder, request.params.seat) });
  if (route.rule !== "user" && holder.seat !== MANAGER.seat) throw new Refusal(403, "Only the instructor can do that.");
  return route.run({ ...call, holder });
}
