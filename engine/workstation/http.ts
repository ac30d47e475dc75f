import { once } from "node:events";
import pRetry from "p-retry";
import { getProxyForUrl } from "proxy-from-env";
import type { Dispatcher } from "undici";
import { codeOf, isTransient, LabError, messageOf } from "../contracts/error.js";
import { progress, type Context } from "../contracts/events.js";
import { patience } from "./patience.js";

const STALL_SECONDS = 30;
const CONNECT_SECONDS = 10;
const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504];
// A name that does not resolve, a refusal and a connect timeout are what a closed network gives: they are final.
const TRANSIENT_CODES = ["ECONNRESET", "EPIPE", "ETIMEDOUT", "UND_ERR_SOCKET", "UND_ERR_RES_CONTENT_LENGTH_MISMATCH"];

export interface Reply {
  status: number;
  headers: Dispatcher.ResponseData["headers"];
  body: AsyncIterable<Buffer>;
}

/** One GET, through redirects and the proxy that the environment names. `read` gets only 2xx and 416 replies. */
export async function get<T>(
  url: string,
  headers: Record<string, string>,
  context: Context,
  read: (reply: Reply) => Promise<T>,
): Promise<T> {
  const { request } = await import("undici");
  const stallSeconds = STALL_SECONDS * patience();

  const stalled = new AbortController();
  const watchdog = setTimeout(() => stalled.abort(), stallSeconds * 1000);
  const signal = AbortSignal.any([context.signal, stalled.signal]);
  const agents: Dispatcher[] = [];
  // A request that still waits for its connection does not heed a signal.
  const aborted = once(signal, "abort").then(() => Promise.reject(signal.reason as Error));

  async function* watched(body: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    for await (const chunk of body) {
      watchdog.refresh();
      yield chunk;
    }
  }

  async function follow(hop: URL): Promise<Reply> {
    const dispatcher = await dispatcherFor(hop);
    agents.push(dispatcher);
    // The watchdog takes the place of undici's own limits.
    const reply = await request(hop, { headers, dispatcher, signal, headersTimeout: 0, bodyTimeout: 0 });
    reply.body.on("error", () => {});
    const status = reply.statusCode;
    const { location } = reply.headers;
    if (REDIRECTS.includes(status) && typeof location === "string") {
      const next = new URL(location, hop);
      if (agents.length > MOST_REDIRECTS) throw failure(url, "it redirects in a loop", false);
      if (hop.protocol === "https:" && next.protocol !== "https:") throw failure(url, "it redirects off HTTPS", false);
      await reply.body.dump();
      return follow(next);
    }
    if (status >= 300 && status !== 416) throw failure(url, `HTTP ${status}`, TRANSIENT_STATUSES.includes(status));
    return { status, headers: reply.headers, body: watched(reply.body) };
  }

  try {
    context.signal.throwIfAborted();
    return await read(await Promise.race([aborted, follow(new URL(url))]));
  } catch (error) {
    context.signal.throwIfAborted();
    if (stalled.signal.aborted) throw failure(url, `nothing arrived for ${stallSeconds} s`, true);
    const isFileError = error instanceof Error && ("path" in error || codeOf(error) === "ENOSPC");
    if (error instanceof LabError || isFileError) throw error;
    throw failure(url, messageOf(error) || String(codeOf(error)), TRANSIENT_CODES.includes(codeOf(error) ?? ""));
  } finally {
    clearTimeout(watchdog);
    stalled.abort();
    aborted.catch(() => {});
    for (const agent of agents) agent.destroy().catch(() => {});
  }
}

export function getText(url: string, context: Context): Promise<string> {
  return retryTransient(context, () =>
    get(url, {}, context, async ({ body }) => {
      const chunks: Buffer[] = [];
      for await (const chunk of body) chunks.push(chunk);
      return Buffer.concat(chunks).toString();
    }),
  );
}

/** Whether the server soon answers with one of those statuses. */
export async function answers(url: string, statuses: number[], context: Context): Promise<boolean> {
  const { request } = await import("undici");
  const dispatcher = await dispatcherFor(new URL(url));
  const signal = AbortSignal.any([
    context.signal,
    AbortSignal.timeout(Math.round(CONNECT_SECONDS * 1000 * patience())),
  ]);
  const reply = await request(url, { dispatcher, signal }).catch(() => undefined);
  reply?.body.on("error", () => {});
  await dispatcher.destroy();
  context.signal.throwIfAborted();
  return statuses.includes(reply?.statusCode ?? 0);
}

/** Follows no redirect, since the body may be secret. */
export async function postJson(url: string, json: object, context: Context): Promise<{ status: number; text: string }> {
  const { request } = await import("undici");
  const dispatcher = await dispatcherFor(new URL(url));
  const signal = AbortSignal.any([context.signal, AbortSignal.timeout(Math.round(STALL_SECONDS * 1000 * patience()))]);
  const headers = { "content-type": "application/json" };
  try {
    const reply = await request(url, { method: "POST", headers, body: JSON.stringify(json), dispatcher, signal });
    return { status: reply.statusCode, text: await reply.body.text() };
  } catch (error) {
    context.signal.throwIfAborted();
    const { fields } = failure(url, "", false);
    throw new LabError({ ...fields, message: `Cannot reach ${publicUrl(url)}: ${messageOf(error)}.` });
  } finally {
    await dispatcher.destroy();
  }
}

async function dispatcherFor({ href, protocol }: URL): Promise<Dispatcher> {
  const { Agent, ProxyAgent } = await import("undici");
  const connect = { timeout: Math.round(CONNECT_SECONDS * 1000 * patience()) };
  const proxy = getProxyForUrl(href);
  return proxy
    ? new ProxyAgent({ uri: proxy, proxyTunnel: protocol === "https:", proxyTls: connect, requestTls: connect })
    : new Agent({ connect });
}

export function retryTransient<T>(context: Context, attempt: () => Promise<T>): Promise<T> {
  return pRetry(attempt, {
    retries: 5,
    minTimeout: 250,
    signal: context.signal,
    shouldRetry: ({ error }) => {
      if (isTransient(error)) progress(context, `${error.message} Trying again.`);
      return isTransient(error);
    },
  });
}

/** Without the user, password and query, where credentials travel. */
export function publicUrl(url: string): string {
  return url.replace(/\/\/[^/]*@/, "//").replace(/[?#].*/, "");
}

function failure(url: string, cause: string, transient: boolean): LabError {
  return new LabError({
    category: "infrastructure",
    code: "download.failed",
    subject: publicUrl(url),
    message: `Cannot download ${publicUrl(url)}: ${cause}.`,
    fix: "Check the address and the network. Behind a proxy, set HTTPS_PROXY; for a private CA, NODE_EXTRA_CA_CERTS.",
    transient,
  });
}
