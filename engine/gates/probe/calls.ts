import type { Host } from "../../contracts/host.js";
import { excerpt } from "../../contracts/phrases.js";
import { stretch } from "../../host/pace.js";
import { describeReply, send, type Server } from "../../kubernetes/http.js";
import { LIMIT_SECONDS, PROBE_PORT } from "./scripts.js";

/** A probe pod, reached from its own node, so that driving it depends on neither the overlay nor the kubelet. */
export function podServer(host: Host, address: string): Server {
  return { from: host, address, port: PROBE_PORT };
}

/** Throws unless our own nonce comes back. `host` selects the Ingress. */
export async function expectNonce(server: Server, nonce: string, signal: AbortSignal, host?: string): Promise<void> {
  const reply = await send(server, { path: "/nonce", host, timeoutSeconds: LIMIT_SECONDS }, signal);
  if (reply.status !== 200 || reply.body !== nonce) throw new Error(`got ${describeReply(reply)}`);
}

/** Has the pod fetch from an address or resolve a name, and returns what it printed. */
export async function askPod(
  pod: Server,
  query: [nonce: string, verb: "fetch" | "resolve" | "lookup", target: string],
  signal: AbortSignal,
): Promise<string> {
  const limit = Math.floor(LIMIT_SECONDS * stretch(pod.from));
  const request = { path: `/cgi-bin/probe?${query.join(",")},${limit}`, timeoutSeconds: 2 * LIMIT_SECONDS + 2 };
  const reply = await send(pod, request, signal);
  if (reply.status !== 200) throw new Error(`the probe pod answered ${describeReply(reply)}`);
  return reply.body;
}

/** The addresses that follow a name (the one before it is the server's), else nslookup's complaint. */
export function answerIn(output: string): string {
  const addresses = [...output.matchAll(/^Name:.*\nAddress:\s*(\S+)/gm)].map(([, address]) => address);
  return addresses.join(", ") || excerpt(output.replace(/^(Server|Address):.*$/gm, "")) || "no answer";
}
