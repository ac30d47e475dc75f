// Somebody who has the portal open, and a terminal in it, whatever befalls the lab.
import { poll } from "../../dist/engine/host/poll.js";
import { testContext } from "../support/context.js";
import { ask, connect, signIn, startPortal } from "../support/portal.js";

/** The lab must be up. */
export async function visit(lab) {
  const portal = await startPortal(lab, "portal", "--port", "0", "--interval", "15s");
  const [seat, token] = [`${portal.origin}/api/seats/1`, await signIn(portal.url)];

  /** Throws unless a new terminal answers. It stays open. */
  async function type() {
    const { json, text } = await ask(`${seat}/terminals`, { method: "POST", token, json: { node: `${lab.name}-1` } });
    const socket = await connect(`${seat}/terminals/${json?.id}`, token);
    if (typeof socket === "number") throw new Error(`The portal opens no terminal: ${text}`);
    const shows = (text) =>
      poll({ seconds: 60, everyMs: 200, signal: testContext().signal }, async () => socket.seen.includes(text));
    if (await shows("root@")) socket.send(Buffer.from("echo $((6 * 7))!\r"));
    if (!(await shows("42!"))) throw new Error(`The portal's terminal does not answer:\n${socket.seen}`);
  }

  async function leave() {
    const { status } = await ask(`${portal.origin}/api/me`, { token }).catch(() => ({}));
    const { exitCode, all } = await portal.stop();
    if (status !== 200 || exitCode !== 0) throw new Error(`The portal has not outlived the lab:\n${all}`);
  }

  await type().catch((error) => portal.stop().then(() => Promise.reject(error)));
  return { leave };
}
