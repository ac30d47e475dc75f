import type { IncomingHttpHeaders, OutgoingHttpHeaders } from "node:http";
import { request, type Agent } from "node:https";
import { pipeline, type Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { LabError, messageOf } from "../../../contracts/error.js";
import { patience } from "../../../workstation/patience.js";
import { vsphereError } from "./faults.js";

const SILENCE_SECONDS = 120;

export interface HttpRequest {
  agent: Agent;
  method: "GET" | "POST" | "PUT" | "DELETE";
  headers?: OutgoingHttpHeaders;
  body?: string | Readable;
  signal?: AbortSignal;
  /** For a request that is answered only when its work is done. */
  silenceSeconds?: number;
}

export interface HttpReply {
  status: number;
  headers: IncomingHttpHeaders;
  body: string;
}

export async function send(
  url: URL,
  { body, silenceSeconds = SILENCE_SECONDS, ...options }: HttpRequest,
): Promise<HttpReply> {
  try {
    return await new Promise((resolve, reject) => {
      const outgoing = request(url, options, (incoming) => {
        const { statusCode: status = 0, headers } = incoming;
        text(incoming).then((body) => resolve({ status, headers, body }), reject);
      });
      outgoing.on("error", reject);
      const seconds = silenceSeconds * patience();
      outgoing.setTimeout(seconds * 1000, () => outgoing.destroy(new Error(`silent for ${seconds} s`)));
      if (typeof body === "object") pipeline(body, outgoing, (error) => error && reject(error));
      else outgoing.end(body);
    });
  } catch (error) {
    options.signal?.throwIfAborted();
    if (error instanceof LabError) throw error;
    const fix = "Check the network between here and there, and run the command again.";
    throw vsphereError("connection", `The connection to ${url.host} broke: ${messageOf(error)}`, fix, true);
  }
}
