import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:https";
import { connect } from "node:net";
import { Duplex } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { askEtcd } from "../../../engine/kubernetes/etcd.js";
import { send } from "../../../engine/kubernetes/http.js";
import { readKubeconfig } from "../../../engine/kubernetes/kubeconfig.js";
import { KubernetesApi } from "../../../engine/kubernetes/api.js";
import { expectNonce } from "../../../engine/gates/probe/calls.js";

const { signal } = new AbortController();

function selfSigned() {
  const command = "req -x509 -newkey ed25519 -nodes -keyout - -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  const pems = execFileSync("openssl", command.split(" "), { encoding: "utf8", stdio: "pipe" });
  const [key, cert] = pems.split(/(?=-----BEGIN)/);
  return { ca: cert, cert, key };
}
const tls = selfSigned();

/** A loopback server, behind a host whose connections are bare streams, as SSH forwards are. */
async function serve(handler, { secure = true } = {}) {
  const listener = secure ? createServer({ ...tls, requestCert: true }, handler) : createHttpServer(handler);
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const stop = () => listener.close().closeAllConnections();
  onTestFinished(stop);
  const from = {
    dials: 0,
    run: async (command) => ({
      exitCode: 0,
      stdout: command
        .slice(-3)
        .map((path) => tls[path])
        .join("\0"),
    }),
    async connect(_address, port) {
      from.dials++;
      const socket = connect(port, "127.0.0.1");
      await once(socket, "connect");
      return Duplex.from({ readable: socket, writable: socket });
    },
  };
  return { from, address: "127.0.0.1", port: listener.address().port, tls: secure ? tls : undefined, stop };
}

const replying =
  (body, status = 200) =>
  (_request, response) =>
    response.writeHead(status).end(body);

function apiOver(...servers) {
  const api = new KubernetesApi(servers.map((server, index) => ({ node: `n${index}`, server, readyPath: "/readyz" })));
  onTestFinished(() => api.close());
  return api;
}

test("speaks mutual TLS over a bare stream, and directly", async () => {
  const server = await serve(replying("hello"));
  expect(await send(server, { path: "/" })).toMatchObject({ status: 200, body: "hello" });
  expect(await send({ ...server, from: undefined }, { path: "/" })).toMatchObject({ status: 200, body: "hello" });
});

test("refuses a certificate of another CA or for another address", async () => {
  const server = await serve(replying("hello"));
  await expect(send({ ...server, tls: { ...tls, ca: selfSigned().ca } }, { path: "/" })).rejects.toThrow("self-signed");
  await expect(send({ ...server, address: "127.0.0.2" }, { path: "/" })).rejects.toThrow("does not match");
});

test("gives up on a reply that stalls or is too large", async () => {
  const stalled = await serve((_request, response) => response.write("half"));
  await expect(send(stalled, { path: "/", timeoutSeconds: 0.1 })).rejects.toThrow(/no reply from .* in 0.1 s/);
  const flood = await serve(replying(Buffer.alloc(17 * 1024 * 1024)), { secure: false });
  await expect(send(flood, { path: "/", timeoutSeconds: 50 })).rejects.toThrow("too large");
});

test("a list is read to its last page, past an empty one", async () => {
  const pages = {
    "": { items: [1, 2], metadata: { continue: "a+b=" } },
    "a+b=": { items: [], metadata: { continue: "c" } },
    c: { items: [3], metadata: {} },
  };
  const server = await serve(({ url }, response) => {
    const query = new URL(url, "https://api").searchParams;
    const isAsked = query.get("labelSelector") === "x" && query.has("limit");
    response.end(JSON.stringify(isAsked ? pages[query.get("continue") ?? ""] : {}));
  });
  expect((await apiOver(server).list("/api/v1/nodes?labelSelector=x", z.number())).items).toEqual([1, 2, 3]);
});

test("only our own nonce counts as an answer", async () => {
  const echo = await serve((request, response) => response.end(request.headers.host), { secure: false });
  await expectNonce(echo, "abc", signal, "abc");
  await expect(expectNonce(echo, "abc", signal, "abc.probe")).rejects.toThrow('HTTP 200 "abc.probe"');
});

test("the API client keeps its connection, passes over a hung server, and moves on from one that dies", async () => {
  let secondIsReady = false;
  const first = await serve(replying('{"items":[1]}'));
  const second = await serve((_request, response) =>
    response.writeHead(secondIsReady ? 200 : 500).end('{"items":[2]}'),
  );
  const hung = { ...first, from: { connect: () => new Promise(() => {}) } };
  const api = apiOver(hung, first, second);
  const list = async () => (await api.list("/things", z.number())).items;
  expect([await list(), await list(), first.from.dials]).toEqual([[1], [1], 1]);
  secondIsReady = true;
  first.stop();
  expect(await list()).toEqual([2]);
});

test("the API client says why it was refused, and that no server is ready", async () => {
  const statuses = { "/readyz": 200, "/there": 409, "/gone": 404, "/forbidden": 403 };
  const server = await serve(({ url }, response) => response.writeHead(statuses[url]).end('{"message":"over quota"}'));
  const api = apiOver(server);
  await api.create("/there", {});
  await api.delete("/gone");
  await expect(api.create("/forbidden", {})).rejects.toThrow("HTTP 403: over quota");
  await expect(apiOver(await serve(replying("", 500))).reach(signal)).rejects.toThrow("ready (n0: HTTP 500)");
});

test("reads what etcd 3.5.16 answers without quorum, and takes an error for no list of alarms", async () => {
  const header = '"header":{"cluster_id":"16740689028934230124", "member_id":"15985099378392235387", "raft_term":"2"}';
  const replies = {
    "/health": [503, '{"health":"false","reason":"RAFT NO LEADER"}'],
    "/v3/maintenance/status": [200, `{${header}, "version":"3.5.16", "errors":["etcdserver: no leader"]}`],
    "/v3/cluster/member/list": [200, `{${header}, "members":[{"ID":"4609879837705262938", "isLearner":true}]}`],
    "/v3/maintenance/alarm": [504, '{"code":4, "message":"context deadline exceeded"}'],
  };
  const { from, address, port } = await serve(({ url }, response) =>
    response.writeHead(replies[url][0]).end(replies[url][1]),
  );
  const access = { port, caFile: "ca", certFile: "cert", keyFile: "key" };
  expect(await askEtcd(from, address, access, signal)).toEqual({
    clusterId: "16740689028934230124",
    members: [{ ID: "4609879837705262938", peerURLs: [], isLearner: true }],
    health: { health: "false", reason: "RAFT NO LEADER" },
    alarms: { error: expect.stringContaining("HTTP 504") },
  });
  await expect(askEtcd(from, address, { ...access, keyFile: "/nope" }, signal)).rejects.toThrow("/nope is missing");
});

test("reads a kubeconfig's current context, and never quotes a broken one", () => {
  const kubeconfig = `
current-context: lab
contexts: [{name: other, context: {cluster: x, user: x}}, {name: lab, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {server: "https://192.0.2.1:6443", certificate-authority-data: ${btoa("CA")}}}]
users: [{name: u, user: {client-certificate-data: ${btoa("CERT")}, client-key-data: ${btoa("KEY")}}}]`;
  const credentials = { ca: "CA", cert: "CERT", key: "KEY" };
  expect(readKubeconfig(kubeconfig)).toEqual({ server: "https://192.0.2.1:6443", credentials });
  const refusal = { code: "kubeconfig.invalid", message: expect.not.stringContaining(btoa("KEY")) };
  for (const broken of [kubeconfig.slice(0, -1), kubeconfig.replace("https", "http")]) {
    expect(() => readKubeconfig(broken)).toThrow(expect.objectContaining(refusal));
  }
});
