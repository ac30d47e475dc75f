import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { pipeline } from "node:stream";
import { apiPortOf, nodesIn } from "../contracts/plan.js";
import type { Fleet } from "../lab/lab.js";

/** The API's certificate covers 127.0.0.1 or the API's name, so it is still verified. */
export async function throughTunnel<T>({ plan, hosts }: Fleet, work: (server: string) => Promise<T>): Promise<T> {
  const listener = createServer((client) => {
    client.on("error", () => client.destroy());
    const dials = nodesIn(plan, "controlplane").map(
      (node) => () => hosts.get(node.name).connect(node.internalAddress, apiPortOf(plan)),
    );
    dials
      .reduce((earlier, dial) => () => earlier().catch(dial))()
      .then((api) => pipeline(client, api, client, () => undefined))
      .catch(() => client.destroy());
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  try {
    return await work(`https://127.0.0.1:${(listener.address() as AddressInfo).port}`);
  } finally {
    listener.close();
  }
}
