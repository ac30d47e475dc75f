import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import ssh2, { type AuthContext, type Connection, type ParsedKey } from "ssh2";
import { ignore } from "./deadline.js";
import { deriveKeyPair, newSeed } from "./keys.js";
import { asSocket } from "./tunnel.js";

const USER = "labwright";

type Route = (address: string, port: number) => Promise<Duplex>;

export interface JumpServer {
  port: number;
  user: string;
  privateKey: string;
  /** Ends every connection too. */
  close(): void;
}

/**
 * An SSH bastion on 127.0.0.1 for programs that cannot verify host keys themselves. It accepts one key, made for the
 * occasion, and does nothing but forward TCP connections through `route`.
 */
export async function startJumpServer(route: Route): Promise<JumpServer> {
  const seed = newSeed();
  const { privateKey, publicKey } = deriveKeyPair(seed, "login");
  const allowed = ssh2.utils.parseKey(publicKey) as ParsedKey;
  const ssh = new ssh2.Server({ hostKeys: [deriveKeyPair(seed, "host").privateKey] }, (client) => {
    client.on("error", () => client.end()).on("authentication", (attempt) => authenticate(attempt, allowed));
    client.once("ready", () => serveForwards(client, route));
  });
  // The sockets are ours, so that they can be ended, and so that a handshake does not wait on Nagle's algorithm.
  const sockets = new Set<Socket>();
  const listener = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on("error", ignore).once("close", () => sockets.delete(socket)));
    ssh.injectSocket(socket);
  });
  ssh.on("error", ignore);
  await once(listener.on("error", ignore).listen(0, "127.0.0.1"), "listening");
  return {
    port: (listener.address() as AddressInfo).port,
    user: USER,
    privateKey,
    close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

function authenticate(attempt: AuthContext, allowed: ParsedKey): void {
  if (attempt.method !== "publickey" || attempt.username !== USER || !attempt.key.data.equals(allowed.getPublicSSH())) {
    return attempt.reject(["publickey"]);
  }
  // Without a signature, the client only asks whether this key would do. `verify` can also return an Error.
  const { blob, signature } = attempt;
  if (!signature || (blob && allowed.verify(blob, signature) === true)) attempt.accept();
  else attempt.reject(["publickey"]);
}

function serveForwards(client: Connection, route: Route): void {
  const upstreams = new Set<Duplex>();
  let gone = false;
  client.once("close", () => {
    gone = true;
    for (const upstream of upstreams) upstream.destroy();
  });
  client.on("tcpip", (accept, reject, { destIP, destPort }) => {
    const serve = async (): Promise<void> => {
      const upstream = (await route(destIP, destPort)).on("error", ignore);
      if (gone) return void upstream.destroy();
      const downstream = asSocket(accept());
      upstreams.add(upstream);
      upstream.once("close", () => {
        upstreams.delete(upstream);
        downstream.end(() => downstream.destroy());
      });
      downstream.once("close", () => upstream.end(() => upstream.destroy()));
      downstream.pipe(upstream).pipe(downstream);
    };
    serve().catch(() => gone || reject());
  });
}
