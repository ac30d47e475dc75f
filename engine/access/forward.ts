// Listens on 127.0.0.1, and carries each connection over SSH to a port of a node.
import { once } from "node:events";
import { createServer, type AddressInfo, type Server } from "node:net";
import { pipeline, type Duplex } from "node:stream";
import { codeOf, messageOf, refusal } from "../contracts/error.js";
import { warn, type Context } from "../contracts/events.js";
import { clusterNodes } from "../contracts/plan.js";
import { withFleet } from "../lab/fleet.js";
import type { Fleet, Lab } from "../lab/lab.js";
import { isBetween } from "../spec/ipv4.js";

export interface Wish {
  /** Without it, the same port if that is free, or else any. */
  local?: number;
  node: string;
  port: number;
}

export interface Forward {
  url: string;
  localPort: number;
  node: string;
  port: number;
}

export function parseForward(text: string): Wish {
  const [, local, node, port] = /^(?:(\d+):)?([^:\s]+):(\d+)$/.exec(text) ?? [];
  if (node && Number(port) >= 1 && Math.max(Number(port), Number(local ?? 0)) <= 65535)
    return { local: local === undefined ? undefined : Number(local), node, port: Number(port) };
  throw refusal("usage", `"${text}" is not [LOCAL:]NODE:PORT.`, "Write one such as 1:30080, or 8080:demo-1:30080.");
}

/** A NodePort is served at the node's address, and a student's own server may listen only on loopback. */
export function dialNode({ plan, hosts }: Fleet, node: string, port: number): Promise<Duplex> {
  const address = plan.nodes.find(({ name }) => name === node)?.internalAddress ?? "127.0.0.1";
  const host = hosts.get(node);
  return host
    .connect(address, port)
    .catch((error: unknown) => host.connect("127.0.0.1", port).catch(() => Promise.reject(error as Error)));
}

export function withForwards(
  lab: Lab,
  wishes: Wish[],
  nodeNamed: (name: string) => string,
  context: Context,
  work: (forwards: Forward[]) => Promise<void>,
): Promise<void> {
  return withFleet(lab, async (fleet) => {
    const [servers, clients] = [[] as Server[], new Set<Duplex>()];
    try {
      const forwards: Forward[] = [];
      for (const wish of wishes) {
        const { port } = wish;
        const range = lab.plan.services?.addresses;
        const isBalanced = range !== undefined && isBetween(range, wish.node);
        const node = isBalanced
          ? wish.node
          : (lab.plan.nodes.find(({ address, internalAddress }) => [address, internalAddress].includes(wish.node))
              ?.name ?? nodeNamed(wish.node));
        const host = fleet.hosts.get(isBalanced ? (clusterNodes(lab.plan)[0]?.name ?? "") : node);
        await host.logIn({ signal: context.signal });
        const server = createServer({ allowHalfOpen: true }, (client) => {
          clients.add(client.on("error", () => {}).on("close", () => clients.delete(client)));
          (isBalanced ? host.connect(node, port) : dialNode(fleet, node, port)).then(
            (far) => pipeline(client, far, client, () => {}),
            (error: unknown) => {
              warn(context, `Nothing answers at ${node}:${port}. ${messageOf(error)}`);
              client.destroy();
            },
          );
        });
        servers.push(server);
        const localPort = await listen(server, wish);
        forwards.push({ url: `http://127.0.0.1:${localPort}`, localPort, node, port });
      }
      await work(forwards);
    } finally {
      for (const server of servers) server.close();
      for (const client of clients) client.destroy();
    }
  });
}

async function listen(server: Server, { local, port }: Wish): Promise<number> {
  try {
    await once(server.listen(local ?? port, "127.0.0.1"), "listening");
  } catch (error) {
    if (local === undefined) return listen(server, { local: 0, port, node: "" });
    const why = codeOf(error) === "EADDRINUSE" ? "another program has it" : messageOf(error);
    throw refusal(
      "forward.port-busy",
      `Cannot listen on 127.0.0.1:${local}: ${why}.`,
      "Choose another local port, or leave it out.",
    );
  }
  return (server.address() as AddressInfo).port;
}
