// How far the install has come. It is kept on the first master, because Pulumi saves nothing of a run that fails.
import { compact, uniq } from "es-toolkit";
import { z } from "zod";
import type { Context } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import { clusterNodes, hostnameOf, nodesIn, ROLES } from "../../contracts/plan.js";
import { runScript } from "../../host/commands.js";
import type { Fleet } from "../../lab/lab.js";
import { PROGRESS } from "./paths.js";

const peerSchema = z.object({
  name: z.string(),
  hostname: z.string(),
  address: z.string(),
  internalAddress: z.string(),
  port: z.number(),
  user: z.string(),
  hostKeys: z.array(z.string()),
  roles: z.array(z.enum(ROLES)),
  instance: z.string(),
});

/** A stored format. */
const progressSchema = z.object({
  format: z.literal(1),
  /** The identity's. */
  id: z.string(),
  /** Of the variables that the finished phases ran with. */
  digest: z.string(),
  done: z.array(z.string()),
  /** Whether every phase has finished once. From then on, new nodes are added by a scale-up. */
  installed: z.boolean(),
  members: z.array(peerSchema),
  /** Those that a scale-up has begun on. */
  joining: z.array(peerSchema),
  /** The lines of the htpasswd file that are ours. */
  users: z.array(z.string()),
});

/** A node as Ansible reaches it. It outlasts the node's place in the plan, so that one that has left can be cleaned. */
export type Peer = z.output<typeof peerSchema>;
export type Progress = z.output<typeof progressSchema>;

export function firstMaster({ plan, hosts }: Fleet): Host {
  return hosts.get(String(nodesIn(plan, "controlplane")[0]?.name));
}

export async function readProgress(master: Host, { signal }: Context): Promise<Progress | undefined> {
  const text = await master.readFile(PROGRESS, { signal });
  return text === undefined ? undefined : progressSchema.parse(JSON.parse(text));
}

export function saveProgress(master: Host, progress: Progress, { signal }: Context): Promise<void> {
  return master.writeFile(PROGRESS, JSON.stringify(progress), { signal, mode: 0o600 });
}

export function peersOf({ plan, machines, hosts }: Fleet, { signal }: Context): Promise<Peer[]> {
  return Promise.all(
    clusterNodes(plan).map(async (node) => {
      const { name, address, internalAddress, roles } = node;
      const [host, machine] = [hosts.get(name), machines.find((machine) => machine.name === name)];
      const [{ port }, listed] = await Promise.all([
        host.sshdEndpoint({ signal }),
        runScript(host, "cut -d ' ' -f 1,2 /etc/ssh/ssh_host_*_key.pub 2>/dev/null; true", [], { signal }),
      ]);
      const hostKeys = uniq(compact([machine?.login.hostKey, ...listed.split("\n")]));
      const login = { port, user: machine?.login.user ?? plan.user, hostKeys, instance: machine?.instanceId ?? "" };
      return { name, hostname: hostnameOf(plan, node), address, internalAddress, roles, ...login };
    }),
  );
}

export function isSameMachine(one: Peer, other: Peer): boolean {
  return one.name === other.name && one.internalAddress === other.internalAddress && one.instance === other.instance;
}
