// Every route, with who may use it. app.ts applies the rule before a route runs.
import { randomBytes } from "node:crypto";
import type { Request, Response } from "express";
import { renderSVG } from "uqr";
import { z } from "zod";
import { changePortal, codeOf, linkOf, MANAGER, revoke, type Holder } from "../engine/access/codes.js";
import type { Host } from "../engine/contracts/host.js";
import { gradesAsCsv } from "../engine/lessons/grades.js";
import type { Unfolding } from "../engine/lessons/page/view.js";
import type { Classroom } from "../stacks/class/classroom.js";
import { gradeClass } from "../stacks/lessons/class.js";
import { consoleLogins } from "../stacks/logins.js";
import { ACTIONS, givenSchema, startJob } from "./actions.js";
import { LIMITS, type AppLink, type Me } from "./api.js";
import { linkTo } from "./apps/links.js";
import { listApps, portId } from "./apps/targets.js";
import { downloadFile, saveFile, viewFile } from "./files.js";
import { lessonPage } from "./lesson-page.js";
import { offersOf } from "./offers.js";
import type { Portal } from "./portal.js";
import { Refusal } from "./refusal.js";
import type { Seat } from "./seat.js";
import { classState, seatState } from "./states.js";
import { Terminal } from "./terminal.js";

export interface Call {
  portal: Portal;
  request: Request;
  response: Response;
  /** Ends with the connection. */
  signal: AbortSignal;
}
type UsersCall = Call & { holder: Holder };
type SeatCall = UsersCall & { seat: Seat };

/** What it returns is sent as JSON, unless it has answered itself. */
export type Route = { method: "get" | "post" | "put" | "delete"; path: string } & (
  | { rule: "anyone"; run(call: Call): unknown }
  | { rule: "user" | "manager"; run(call: UsersCall): unknown }
  | { rule: "seat"; run(call: SeatCall): unknown }
);

const nodeName = z.string().max(63);
const fileSchema = z.object({
  node: nodeName,
  path: z
    .string()
    .regex(/^\/[^\0]*$/)
    .max(4096),
  version: z.string().max(99).default("none"),
});
const pageSchema = z.object({
  step: z.coerce.number().int().min(1).optional(),
  hint: z.literal(true).optional(),
  solution: z.literal(true).optional(),
});
const portSchema = z.object({
  node: nodeName,
  port: z.coerce.number().int().min(1).max(65535),
  tls: z.string().optional(),
});

function read<T>(schema: z.ZodType<T>, given: unknown): T {
  const { data, error } = schema.safeParse(given ?? {});
  if (error) throw new Refusal(400, `The request's ${error.issues[0]?.path.join(".")} is not valid.`);
  return data;
}

const ofSeat = (method: Route["method"], path: string, run: (call: SeatCall) => unknown): Route => ({
  method,
  path: `/api/seats/:seat${path}`,
  rule: "seat",
  run,
});
const ofManager = (method: Route["method"], path: string, run: (call: UsersCall) => unknown): Route => ({
  method,
  path: `/api${path}`,
  rule: "manager",
  run,
});

export const SIGN_IN = "/api/sign-in";

export const ROUTES: Route[] = [
  {
    method: "post",
    path: SIGN_IN,
    rule: "anyone",
    run: ({ portal, request }) => ({ token: portal.signIn(read(z.object({ code: z.string() }), request.body).code) }),
  },
  { method: "get", path: "/api/me", rule: "user", run: whoIs },

  ofSeat("get", "", ({ portal, seat, holder }) =>
    seatState(portal, seat, portal.isClass && holder.seat === MANAGER.seat),
  ),
  ofSeat("post", "/actions/:action", ({ portal, seat, holder, request }) => {
    const name = String(request.params.action);
    if (holder.seat !== MANAGER.seat && !ACTIONS[name]?.forStudents)
      throw new Refusal(403, "Only the instructor can do that.");
    startJob(portal, seat, name, read(givenSchema, request.body));
  }),
  ofSeat("delete", "/job", ({ seat }) => void (seat.isBusy || (seat.job = undefined))),
  ofSeat(
    "put",
    "/help",
    ({ portal, seat }) =>
      void changePortal(portal.site.folder, ({ calls }) => (calls[seat.label.seat] ??= new Date().toISOString())),
  ),
  ofSeat(
    "delete",
    "/help",
    ({ portal, seat }) => void changePortal(portal.site.folder, ({ calls }) => delete calls[seat.label.seat]),
  ),
  ofSeat("get", "/page", (call) => pageFor(call, { step: read(pageSchema, call.request.query).step })),
  ofSeat("post", "/page", (call) => pageFor(call, read(pageSchema, call.request.body))),
  ofSeat("post", "/terminals", openTerminal),
  ofSeat("delete", "/terminals/:id", ({ seat, request }) => {
    seat.terminals.get(String(request.params.id))?.close();
    seat.terminals.delete(String(request.params.id));
  }),
  ofSeat("get", "/file", async (call) => viewFile(...(await fileFor(call)))),
  ofSeat("get", "/download", async (call) =>
    downloadFile(
      ...(await fileFor(call)),
      (bytes) => call.response.writeHead(200, { "content-type": "application/octet-stream", "content-length": bytes }),
      call.signal,
    ),
  ),
  ofSeat("put", "/file", async (call) => {
    const [[host, path], { request, signal }] = [await fileFor(call), call];
    const file = {
      path,
      version: read(fileSchema, request.query).version,
      bytes: Number(request.headers["content-length"]),
    };
    return { version: await saveFile(host, file, request, signal) };
  }),
  ofSeat("get", "/apps", async ({ portal, request, holder, seat, signal }): Promise<AppLink[]> =>
    (await listApps(await seat.lab(), signal)).map(({ id, title, detail }) => ({
      title,
      detail,
      url: linkTo(portal, request, holder, seat, id),
    })),
  ),
  ofSeat("get", "/port", async ({ portal, request, holder, seat }) => {
    const { node, port, tls } = read(portSchema, request.query);
    return {
      url: linkTo(
        portal,
        request,
        holder,
        seat,
        portId(await seat.lab(), (await seat.machine(node)).name, port, Boolean(tls)),
      ),
    };
  }),
  ofSeat("post", "/logins", async ({ seat }) => (await consoleLogins(await seat.lab())).logins),

  ofManager("get", "/class", ({ portal }) => classState(portal)),
  ofManager("get", "/offers", ({ portal }) => offersOf(portal)),
  ofManager("post", "/actions/:action", ({ portal, request }) => {
    const { seats, ...given } = read(givenSchema.extend({ seats: z.array(z.int()) }), request.body);
    const chosen = portal.seats().filter(({ label }) => seats.includes(label.seat));
    const busy = chosen.filter(({ isBusy }) => isBusy);
    for (const seat of chosen.filter((one) => !busy.includes(one)))
      startJob(portal, seat, String(request.params.action), given);
    return { busy: busy.map(({ label }) => label.seat) };
  }),
  ofManager("post", "/grades", async ({ portal, response, signal }) => {
    const { grades } = await gradeClass({ ...roomOf(portal), parallel: 10 }, undefined, { signal, emit() {} });
    response.type("text/csv").send(gradesAsCsv(grades));
  }),
  ofManager("post", "/codes/:seat", ({ portal, holder, request }) => {
    roomOf(portal);
    const seat = portal.seatFor(holder, request.params.seat);
    const record = read(z.object({ revoke: z.boolean().optional() }), request.body).revoke
      ? revoke(portal.site.folder, [seat.label.seat])
      : portal.record();
    const link = linkOf(record, seat.label);
    return { code: codeOf(record, seat.label), link, qr: `data:image/svg+xml,${encodeURIComponent(renderSVG(link))}` };
  }),
];

function whoIs({ portal: { site, isClass }, holder }: UsersCall): Me {
  const isManager = holder.seat === MANAGER.seat;
  return { name: site.name, isClass, isManager, seat: !isClass ? 1 : isManager ? undefined : holder.seat };
}

function roomOf({ site }: Portal): Classroom {
  if (!site.room) throw new Refusal(404, "This portal serves no class.");
  return site.room();
}

async function pageFor({ portal, request, holder, seat }: SeatCall, unfolding: Unfolding): Promise<unknown> {
  const [lab, { appsDomain, appsPort }] = [await seat.lab(), portal.address];
  const url = (node: string, port: number): string =>
    (appsDomain ?? appsPort) ? linkTo(portal, request, holder, seat, portId(lab, node, port)) : "#apps";
  return lessonPage(seat, unfolding, { url, selector: "#apps" });
}

async function openTerminal({ seat, request }: SeatCall): Promise<{ id: string }> {
  const { name } = await seat.machine(read(z.object({ node: nodeName }), request.body).node);
  if (seat.terminals.size >= LIMITS.terminals)
    throw new Refusal(409, `A seat can have ${LIMITS.terminals} terminals.`, "Close one first.");
  const id = randomBytes(6).toString("hex");
  seat.terminals.set(id, new Terminal(name, () => seat.machine(name)));
  return { id };
}

async function fileFor({ seat, request }: SeatCall): Promise<[Host, string]> {
  const { node, path } = read(fileSchema, request.query);
  const { name } = await seat.machine(node);
  return [(await seat.lab()).hosts.get(name), path];
}
