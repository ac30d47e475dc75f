import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import WebSocket from "ws";

/** Runs `labwright …args --json` until `stop()`. `url` is the link that signs its owner in. */
export async function startPortal(lab, ...args) {
  const command = lab.spawnLabwright([...args, "--json"]);
  const [said] = await Promise.race([
    once(command.stdout, "data"),
    command.then(({ all }) => Promise.reject(new Error(all))),
  ]);
  const { url, error } = JSON.parse(said);
  if (error) throw new Error(error.message);
  const stop = () => (command.kill("SIGINT"), command);
  return { url, origin: new URL(url).origin, pid: command.pid, stop };
}

/** One request, with any headers. Names in `.localhost` lead to loopback, as in a browser. */
export async function ask(url, { method = "GET", token, json, body = json && JSON.stringify(json), headers } = {}) {
  const { host, port, pathname, search } = new URL(url);
  const all = {
    host,
    ...(token && { authorization: `Bearer ${token}` }),
    ...(json && { "content-type": "application/json" }),
    ...headers,
  };
  const [response] = await once(
    request({ host: "127.0.0.1", port, path: pathname + search, method, headers: all, agent: false }).end(body),
    "response",
  );
  const content = await text(response);
  const isJson = response.headers["content-type"]?.includes("json");
  return {
    status: response.statusCode,
    headers: response.headers,
    text: content,
    json: isJson ? JSON.parse(content) : undefined,
  };
}

/** Takes a link with a code, and returns the session's token. */
export async function signIn(link) {
  const { origin, hash } = new URL(link);
  return (await ask(`${origin}/api/sign-in`, { method: "POST", json: { code: hash.slice("#code=".length) } })).json
    .token;
}

/** Resolves to the open socket, or to the status of the refusal. */
export function connect(url, token, headers) {
  const { host, port, pathname, search } = new URL(url);
  const socket = new WebSocket(`ws://127.0.0.1:${port}${pathname}${search}`, token ? ["labwright", token] : [], {
    headers: { host, ...headers },
  });
  socket.seen = "";
  socket.on("message", (data) => (socket.seen = (socket.seen + data).slice(-100_000))).on("error", () => {});
  return new Promise((resolve) => {
    socket.on("open", () => resolve(socket));
    socket.on("unexpected-response", (sent, { statusCode }) => (sent.destroy(), resolve(statusCode)));
  });
}
