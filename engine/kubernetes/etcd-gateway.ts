import { z } from "zod";
import type { Host } from "../contracts/host.js";
import type { ClientFiles } from "../contracts/node-layout.js";
import { readCredentials } from "./credential-files.js";
import { describeReply, parseJson, send, type Server } from "./http.js";
import { attempt, type Failure } from "./observation.js";

// The JSON gateway writes 64-bit IDs as decimal strings, and leaves out every field that is zero, false or empty.
const statusSchema = z.object({
  header: z.object({ cluster_id: z.string() }),
  leader: z.string().optional(),
});
export const memberSchema = z.object({
  ID: z.string(),
  name: z.string().optional(),
  peerURLs: z.array(z.string()).default([]),
  isLearner: z.boolean().default(false),
});
const membersSchema = z.object({ members: z.array(memberSchema) });
const alarmsSchema = z.object({
  // Tells an empty list from an error, which has no header.
  header: z.object({}),
  alarms: z.array(z.object({ memberID: z.string().default("0"), alarm: z.string() })).default([]),
});
const healthSchema = z.object({ health: z.string(), reason: z.string().default("") });

export type EtcdMember = z.infer<typeof memberSchema>;

/** The cluster as one member sees it. A member without quorum can tell neither its health nor the alarms. */
export interface EtcdView {
  clusterId: string;
  leader?: string;
  members: EtcdMember[];
  alarms: z.infer<typeof alarmsSchema>["alarms"] | Failure;
  health: z.infer<typeof healthSchema> | Failure;
}

/** Asks the member on `host`, with the client files that the node itself holds. */
export async function askGateway(
  host: Host,
  address: string,
  access: EtcdGateway,
  signal: AbortSignal,
): Promise<EtcdView> {
  const server = await etcdServer(host, address, access, signal);
  const post = async <T>(path: string, schema: z.ZodType<T>): Promise<T> =>
    parseJson(await send(server, { method: "POST", path, json: {} }, signal), schema);

  const [status, { members }, alarms, health] = await Promise.all([
    post("/v3/maintenance/status", statusSchema),
    post("/v3/cluster/member/list", membersSchema),
    attempt(post("/v3/maintenance/alarm", alarmsSchema).then((reply) => reply.alarms)),
    attempt(send(server, { path: "/health" }, signal).then((reply) => parseJson(reply, healthSchema))),
  ]);
  return { clusterId: status.header.cluster_id, leader: status.leader, members, alarms, health };
}

/** Makes a call of the JSON gateway that changes something. */
export async function tellEtcd(server: Server, path: string, json: object, signal: AbortSignal): Promise<void> {
  const reply = await send(server, { method: "POST", path, json, timeoutSeconds: 15 }, signal);
  if (reply.status !== 200) throw new Error(`etcd answered ${describeReply(reply)}`);
}

export async function etcdServer(
  from: Host,
  address: string,
  access: EtcdGateway,
  signal: AbortSignal,
): Promise<Server> {
  return {
    from,
    address: access.address ?? address,
    port: access.port,
    tls: await readCredentials(from, access, signal),
  };
}

/** Where an etcd node keeps the files that a client of its JSON gateway needs. */
export interface EtcdGateway extends ClientFiles {
  /** Where the node reaches it, if not at its own address. */
  address?: string;
  port: number;
}
