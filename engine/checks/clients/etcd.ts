import { z } from "zod";
import type { EtcdAccess } from "../../contracts/distro.js";
import type { Host } from "../../contracts/host.js";
import { attempt, type Failure } from "../observation.js";
import { DIAL_SECONDS, parseJson, send } from "./http.js";

// The JSON gateway writes 64-bit IDs as decimal strings, and leaves out every field that is zero, false or empty.
const statusSchema = z.object({
  header: z.object({ cluster_id: z.string() }),
  leader: z.string().optional(),
});
const memberSchema = z.object({
  ID: z.string(),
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
export async function askEtcd(host: Host, address: string, access: EtcdAccess, signal: AbortSignal): Promise<EtcdView> {
  const read = async (path: string): Promise<string> => {
    const text = await host.readFile(path, { signal, timeoutSeconds: DIAL_SECONDS });
    if (!text) throw new Error(`${path} is missing or empty`);
    return text;
  };
  const [ca, cert, key] = await Promise.all([read(access.caFile), read(access.certFile), read(access.keyFile)]);
  const server = { from: host, address, port: access.port, tls: { ca, cert, key } };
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
