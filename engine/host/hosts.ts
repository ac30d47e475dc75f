import type { Hosts, Login, Machine } from "../contracts/host.js";
import { Connection } from "./connection.js";
import { SshHost } from "./ssh-host.js";

export type { SshHost };

export interface SshHosts extends Hosts {
  get(name: string): SshHost;
  /** Ends every connection, for good. */
  close(): void;
}

/** Does no I/O. Each node has one connection, and so has each bastion, however many nodes are behind it. */
export function openHosts(machines: Machine[]): SshHosts {
  const bastions = new Map<string, Connection>();
  const bastionFor = (login: Login): Connection => {
    const id = JSON.stringify([login.host, login.port, login.user, login.hostKey, login.privateKey]);
    const connection = bastions.get(id) ?? new Connection({ name: "the bastion", login });
    bastions.set(id, connection);
    return connection;
  };
  const nodes = machines.map(
    ({ name, login, bastion }) => new Connection({ name, login }, bastion && bastionFor(bastion)),
  );
  const hosts = new Map(nodes.map((node) => [node.peer.name, new SshHost(node)]));
  return {
    get(name) {
      const host = hosts.get(name);
      if (!host) throw new Error(`No machine serves as the node ${name}.`);
      return host;
    },
    close() {
      for (const connection of [...nodes, ...bastions.values()]) connection.close();
    },
  };
}

export async function withHosts<T>(machines: Machine[], work: (hosts: SshHosts) => Promise<T>): Promise<T> {
  const hosts = openHosts(machines);
  try {
    return await work(hosts);
  } finally {
    hosts.close();
  }
}
