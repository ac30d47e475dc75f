import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import type { Socket } from "node:net";

/** A connection to `server`, which is `host:port`. The proxy sees nothing of what follows. */
export async function tunnelThrough(proxy: string, server: string, seconds: number): Promise<Socket> {
  const { protocol, hostname, port, username, password } = new URL(proxy);
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  const headers = { Host: server, ...(username && { "Proxy-Authorization": `Basic ${login}` }) };
  const options = { hostname, port, method: "CONNECT", path: server, headers, agent: false };
  const request = (protocol === "https:" ? https : http).request(options).end();
  const timer = setTimeout(() => request.destroy(new Error(`no answer within ${seconds} s`)), seconds * 1000);
  const connected = once(request, "connect").finally(() => clearTimeout(timer));
  const [{ statusCode }, socket] = (await connected) as [http.IncomingMessage, Socket];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`HTTP ${statusCode}`);
}
