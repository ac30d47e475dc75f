// Every route and socket of a real portal, as those who must not get in. The seats are real nodes with no cluster.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { get } from "node:https";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { ACTIONS } from "../../dist/portal/actions.js";
import { makeApp } from "../../dist/portal/app.js";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";
import { ask, connect, signIn, startPortal } from "../support/portal.js";

// Written by hand, so that a new route fails the test until someone has decided who may use it.
const RULES = {
  anyone: ["POST /api/sign-in"],
  user: ["GET /api/me"],
  seat: [
    ...["GET ", "POST /actions/:action", "DELETE /job", "PUT /help", "DELETE /help", "GET /page", "POST /page"],
    ...["POST /terminals", "DELETE /terminals/:id", "GET /file", "PUT /file", "GET /download"],
    ...["GET /apps", "GET /port", "POST /logins"],
  ].map((route) => route.replace(" ", " /api/seats/:seat")),
  instructor: [
    "GET /api/class",
    "GET /api/offers",
    "POST /api/actions/:action",
    "POST /api/grades",
    "POST /api/codes/:seat",
  ],
};
const OF_STUDENTS = [
  "check",
  "doctor",
  "checkpoint",
  "reset",
  "lesson-check",
  "lesson-next",
  "lesson-skip",
  "lesson-retry",
];
// Answers a request with its own head, and a WebSocket with "hello".
const ECHO = String.raw`
import base64, hashlib, http.server
class Echo(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        key = self.headers["sec-websocket-key"]
        if not key:
            head = self.requestline + "\r\n" + "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
            return self.wfile.write(f"HTTP/1.0 200 OK\r\nSet-Cookie: a=1; Domain=localhost\r\n\r\n{head}".encode())
        proof = base64.b64encode(hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest())
        self.wfile.write(b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n\x81\x05hello" % proof)
        self.rfile.read()
http.server.ThreadingHTTPServer(("", 8000), Echo).serve_forever()`;

let lab, portal, links, tokens, terminal, app;

const labwright = async (...args) => expectExit(await lab.labwright(args));
const codes = async (...more) =>
  (await labwright("class", "codes", "--json", ...more)).json.seats.map(({ url }) => url);
const as = (token, method, path, options) => ask(portal.origin + path, { method, token, ...options });
const routesOf = (app) =>
  app.router.stack.flatMap(({ route }) =>
    route ? Object.keys(route.methods).map((method) => `${method.toUpperCase()} ${route.path}`) : [],
  );

async function statusesOf(routes, token, headers) {
  const statuses = new Set();
  for (const route of routes) {
    const [method, path] = route
      .replace(":seat", "1")
      .replace(":action", "check")
      .replace(":id", terminal.split("/").at(-1))
      .split(" ");
    statuses.add((await as(token, method, `${path}?node=open-01-1&path=/etc/hostname&port=8000`, { headers })).status);
  }
  return [...statuses];
}

beforeAll(async () => {
  lab = await makeLab({ name: "open", nodes: 1, cluster: "none" });
  await labwright("class", "up", "--seats", "2", "--for", "1h");
  expectExit(
    await lab.labwright(
      ["exec", "--seat", "1", "1", "--", "sh", "-ec", "cat >/echo.py; systemd-run python3 /echo.py"],
      {
        input: ECHO,
      },
    ),
  );
  portal = await startPortal(lab, "class", "portal", "--port", "0");
  links = await codes();
  tokens = await Promise.all([portal.url, ...links].map(signIn));
  terminal = `${portal.origin}/api/seats/1/terminals/${(await as(tokens[1], "POST", "/api/seats/1/terminals", { json: { node: "open-01-1" } })).json.id}`;
  app = (await as(tokens[1], "GET", "/api/seats/1/port?node=open-01-1&port=8000")).json.url;
});

afterAll(async () => {
  const { all } = await portal.stop();
  await lab.labwright(["class", "destroy", "--yes"]);
  lab.remove();
  for (const secret of [...tokens, ...links]) expect(all).not.toContain(secret);
});

test("every route has a rule here, and one that is added would be noticed", () => {
  const express = makeApp({});
  expect(routesOf(express).sort()).toEqual(Object.values(RULES).flat().sort());
  expect(routesOf(express.get("/api/new", () => {}))).toContain("GET /api/new");
  expect(Object.keys(ACTIONS).filter((name) => ACTIONS[name].forStudents)).toEqual(OF_STUDENTS);
});

test("a stranger is refused everywhere, with a cookie or a made-up token too", async () => {
  const guarded = [...RULES.user, ...RULES.seat, ...RULES.instructor];
  for (const token of [
    undefined,
    "0.",
    `0.${tokens[1].split(".")[1]}`,
    `1.${tokens[2].split(".")[1]}`,
    new URL(app).hostname.split(".")[0],
  ]) {
    expect(await statusesOf(guarded, token, { cookie: `labwright.token=${tokens[0]}` })).toEqual([401]);
    expect(await connect(terminal, token)).toBe(401);
  }
});

test("the other student is refused on this seat, and a student on the instructor's routes", async () => {
  expect(await statusesOf([...RULES.seat, ...RULES.instructor], tokens[2])).toEqual([403]);
  expect(await statusesOf(RULES.instructor, tokens[1])).toEqual([403]);
  expect(await connect(terminal, tokens[2])).toBe(403);
  expect(await connect(terminal.replace("seats/1", "seats/2"), tokens[2])).toBe(404);
  for (const action of Object.keys(ACTIONS).filter((name) => !OF_STUDENTS.includes(name)))
    expect((await as(tokens[1], "POST", `/api/seats/1/actions/${action}`)).status).toBe(403);
  for (const path of ["file?path=/etc/hostname&", "port?port=22&"])
    expect((await as(tokens[2], "GET", `/api/seats/2/${path}node=open-01-1`)).status).toBe(404);
  const own = (await as(tokens[2], "GET", "/api/seats/2/port?node=open-02-1&port=8000")).json.url;
  for (const forged of [
    own.replace("//2-2-", "//2-1-"),
    own.replace("//2-2-", "//1-1-"),
    app.replace("p8000", "p22"),
  ]) {
    expect((await ask(forged)).status).toBe(403);
    expect(await connect(forged)).toBe(403);
  }
});

test("another site and another host name are refused, even with a token", async () => {
  const all = Object.values(RULES).flat().slice(1);
  for (const [headers, status] of [
    [{ origin: app }, 403],
    [{ host: "evil.example.test" }, 421],
  ]) {
    expect(await statusesOf(all, tokens[0], headers)).toEqual([status]);
    expect(await connect(terminal, tokens[0], headers)).toBe(status);
  }
  expect(await connect(app, undefined, { origin: "http://evil.example.test" })).toBe(403);
});

test("an application has an origin of its own, and sockets, and sees no credential", async () => {
  const { text, headers } = await ask(`${app}/api/me?x=1`);
  expect(text).toContain("GET /api/me?x=1");
  expect(text).not.toContain(tokens[1].split(".")[1]);
  expect(headers["set-cookie"]).toEqual(["a=1"]);
  const socket = await connect(app);
  onTestFinished(() => socket.terminate());
  await expect.poll(() => socket.seen).toBe("hello");
});

test("one who watches cannot type, and a flood slows no other terminal", async () => {
  const other = `${portal.origin}/api/seats/1/terminals/${(await as(tokens[1], "POST", "/api/seats/1/terminals", { json: { node: "open-01-1" } })).json.id}`;
  const sockets = await Promise.all([
    connect(terminal, tokens[1]),
    connect(`${terminal}?watch`, tokens[0]),
    connect(other, tokens[1]),
  ]);
  onTestFinished(() => sockets.forEach((socket) => socket.terminate()));
  const [student, watcher, flooding] = sockets;
  for (const socket of sockets) await expect.poll(() => socket.seen, { timeout: 20_000 }).toContain("root@");
  flooding.send(Buffer.from("yes\r"));
  await expect.poll(() => flooding.seen, { timeout: 20_000 }).not.toContain("root@");
  watcher.send(Buffer.from("echo intruder\r"));
  student.send(Buffer.from("echo $((6 * 7))\r"));
  await expect.poll(() => watcher.seen, { timeout: 20_000 }).toContain("42");
  expect(student.seen).not.toContain("intruder");
  flooding.send(Buffer.from("\x03"));
  await expect.poll(() => flooding.seen, { timeout: 20_000 }).toContain("root@");
});

test("a path stays text, and a file past the limit or changed meanwhile is refused", async () => {
  const file = (path, more = "") => `/api/seats/1/file?node=open-01-1&path=${encodeURIComponent(path)}${more}`;
  const odd = "/root/-a '$(touch x)'\n.txt";
  const { version } = (await as(tokens[1], "PUT", file(odd), { body: "one" })).json;
  expect((await as(tokens[1], "GET", file(odd))).json).toEqual({ text: "one", version });
  expect((await as(tokens[1], "PUT", file(odd, "&version=old"), { body: "two" })).status).toBe(409);
  expect((await as(tokens[1], "GET", file("/root"))).json.entries).toContainEqual({
    name: odd.slice(6),
    isFolder: false,
    bytes: 3,
  });
  for (const [path, message] of [
    ["/usr/bin/containerd", /larger than 1 MB/],
    ["/usr/bin/true", /not text/],
    ["/dev/zero", /no ordinary file/],
  ])
    expect((await as(tokens[1], "GET", file(path))).json.error.message).toMatch(message);
  expect((await as(tokens[1], "PUT", file("/big"), { headers: { "content-length": 2e8 } })).status).toBe(413);
});

test("a restart signs nobody out, and loses no call for help", async () => {
  await as(tokens[2], "PUT", "/api/seats/2/help");
  await portal.stop();
  portal = await startPortal(lab, "class", "portal", "--port", new URL(portal.origin).port);
  expect((await as(tokens[2], "GET", "/api/seats/2")).json).toHaveProperty("helpSeconds");
  expect((await ask(app)).status).toBe(200);
});

test("a revoked code opens nothing, and its open sockets end", async () => {
  terminal = `${portal.origin}/api/seats/1/terminals/${(await as(tokens[1], "POST", "/api/seats/1/terminals", { json: { node: "open-01-1" } })).json.id}`;
  const ended = (await Promise.all([connect(terminal, tokens[1]), connect(app)])).map((socket) =>
    once(socket, "close"),
  );
  const [fresh] = await codes("--only", "1", "--revoke");
  await Promise.all(ended);
  expect(await statusesOf([...RULES.user, ...RULES.seat, ...RULES.instructor], tokens[1])).toEqual([401]);
  expect([
    await connect(terminal, tokens[1]),
    await connect(app),
    (await ask(app)).status,
    await signIn(links[0]),
  ]).toEqual([401, 403, 403, undefined]);
  expect((await as(await signIn(fresh), "GET", "/api/seats/1")).status).toBe(200);
  expect((await as(tokens[2], "GET", "/api/seats/2")).status).toBe(200);
});

test("an expired seat is told so, until the instructor extends it", async () => {
  const path = join(lab.folder, "open.class.json");
  const record = JSON.parse(readFileSync(path, "utf8"));
  record.seats[1].expires = "2020-01-01T00:00:00.000Z";
  writeFileSync(path, JSON.stringify(record));
  expect((await as(tokens[2], "GET", "/api/seats/2")).json.error.message).toBe("Your seat has expired.");
  await as(tokens[0], "POST", "/api/actions/extend", { json: { seats: [2], seconds: 3600 } });
  await expect.poll(async () => (await as(tokens[2], "GET", "/api/seats/2")).status, { timeout: 30_000 }).toBe(200);
});

test("a code can be typed sloppily, and guesses are limited", async () => {
  const attempt = async (code) =>
    (await ask(`${portal.origin}/api/sign-in`, { method: "POST", json: { code } })).status;
  expect(await attempt(` ${links[1].split("=")[1].toUpperCase().replaceAll("0", "O").replaceAll("-", " ")}`)).toBe(200);
  const statuses = [];
  while (statuses.length < 12) statuses.push(await attempt("wrong"));
  expect([statuses[0], statuses.at(-1)]).toEqual([401, 429]);
});

test("beyond loopback, containers need the instructor's word, and it speaks TLS", async () => {
  const args = ["class", "portal", "--host", "0.0.0.0", "--port", "18421", "--url", "https://labs.example.test:18421"];
  expect(expectExit(await lab.labwright([...args, "--json"]), 2).json.error.code).toBe("portal.local");
  const shared = await startPortal(lab, ...args, "--allow-local");
  onTestFinished(shared.stop);
  const fetch = async (url, headers) => {
    const { host, port, pathname, search } = new URL(url);
    const [response] = await once(
      get({
        host: "127.0.0.1",
        port,
        path: pathname + search,
        headers: { host, ...headers },
        rejectUnauthorized: false,
        agent: false,
      }),
      "response",
    );
    return Object.assign(response, {
      names: response.socket.getPeerCertificate().subjectaltname,
      text: (await response.toArray()).join(""),
    });
  };
  const linked = await fetch(`${shared.origin}/api/seats/1/port?node=open-01-1&port=8000`, {
    authorization: `Bearer ${tokens[0]}`,
  });
  expect(linked.names).toBe("DNS:labs.example.test");
  const { url } = JSON.parse(linked.text);
  const [cookie] = (await fetch(`${url}/a`)).headers["set-cookie"][0].split(";");
  expect((await fetch("https://labs.example.test:18422/a", { cookie: `${cookie}; b=2` })).text).toMatch(
    /^GET \/a [^]*cookie: b=2\r/,
  );
  expect((await fetch("https://labs.example.test:18422/a")).statusCode).toBe(403);
  expect((await fetch(`${shared.origin}/api/me`, { cookie })).statusCode).toBe(401);
});
