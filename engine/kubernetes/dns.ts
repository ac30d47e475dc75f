import { lookup } from "node:dns/promises";
import { streamDecode, streamEncode, RECURSION_DESIRED } from "dns-packet";
import { codeOf } from "../contracts/error.js";
import { inTime } from "./deadline.js";
import { open, type Server } from "./http.js";

const REPLY_SECONDS = 5;
const [NO_ERROR, NO_SUCH_NAME] = [0, 3];

/** The name's IPv4 addresses. It asks over TCP, which SSH can carry. */
export async function resolveAt(
  server: Pick<Server, "from" | "address">,
  name: string,
  signal: AbortSignal,
): Promise<string[]> {
  const connection = await open({ ...server, port: 53 }, signal);
  const limit = { seconds: REPLY_SECONDS, peer: server.from, signal, overrun: "no reply" };
  return inTime(limit, async () => {
    connection.write(
      streamEncode({ type: "query", id: 1, flags: RECURSION_DESIRED, questions: [{ type: "A", name }] }),
    );
    let received = Buffer.alloc(0);
    for await (const chunk of connection as AsyncIterable<Buffer>) {
      received = Buffer.concat([received, chunk]);
      const reply = received.length > 2 && streamDecode(received);
      if (!reply) continue;
      const code = (reply.flags ?? 0) & 15;
      if (code !== NO_ERROR && code !== NO_SUCH_NAME) throw new Error(`it answers with the error code ${code}`);
      return (reply.answers ?? []).flatMap((answer) => (answer.type === "A" ? [answer.data] : []));
    }
    throw new Error("it closes the connection");
  }).finally(() => connection.destroy());
}

/** By the workstation's own resolver. */
export async function resolveHere(name: string): Promise<string[]> {
  try {
    return (await lookup(name, { family: 4, all: true })).map(({ address }) => address);
  } catch (error) {
    if (codeOf(error) === "ENOTFOUND") return [];
    throw error;
  }
}
