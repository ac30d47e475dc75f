// For an etcd whose JSON gateway cannot be relied on: 3.2's fails with client certificates, and some distros move it.
import { z } from "zod";
import type { Host } from "../contracts/host.js";
import { excerpt } from "../contracts/phrases.js";
import { scriptCommand } from "../host/commands.js";
import { type EtcdView, memberSchema } from "./etcd-gateway.js";
import { attempt } from "./observation.js";

const COMMAND_SECONDS = 25;

const statusSchema = z.tuple([
  z.object({ Status: z.object({ header: z.object({ cluster_id: z.string() }), leader: z.string().optional() }) }),
]);
const membersSchema = z.object({ members: z.array(memberSchema) });

/** `etcdctl` may exit 0 without having run, so only what it prints counts. */
export async function askEtcdctl(host: Host, etcdctl: string, signal: AbortSignal): Promise<EtcdView> {
  const run = async (args: string): Promise<{ stdout: string; said: string; exitCode: number }> => {
    const result = await host.run(scriptCommand(`${etcdctl} ${args}`, []), {
      signal,
      timeoutSeconds: COMMAND_SECONDS,
    });
    return { ...result, said: `${result.stdout}\n${result.stderr}`.trim() };
  };
  const read = async <T>(args: string, schema: z.ZodType<T>): Promise<T> => {
    const { stdout, said } = await run(`${args} -w json`);
    try {
      // Its IDs have 64 bits, which a JavaScript number would round.
      return schema.parse(JSON.parse(stdout.replace(/("(?:ID|cluster_id|leader)":\s*)(\d+)/g, '$1"$2"')));
    } catch (cause) {
      throw new Error(lastLine(said), { cause });
    }
  };
  const listAlarms = async (): Promise<Exclude<EtcdView["alarms"], { error: string }>> => {
    const { said, exitCode } = await run("alarm list");
    if (exitCode !== 0) throw new Error(lastLine(said));
    return [...said.matchAll(/memberID:(\d+) alarm:(\w+)/g)].map(([, memberID = "", alarm = ""]) => ({
      memberID,
      alarm,
    }));
  };

  const [[{ Status }], { members }, alarms, health] = await Promise.all([
    read("endpoint status", statusSchema),
    read("member list", membersSchema),
    attempt(listAlarms()),
    attempt(
      run("endpoint health").then(({ said }) => ({ health: String(/ is healthy/.test(said)), reason: lastLine(said) })),
    ),
  ]);
  const leader = Status.leader === "0" ? undefined : Status.leader;
  return { clusterId: Status.header.cluster_id, leader, members, alarms, health };
}

function lastLine(text: string): string {
  return excerpt(text.split("\n").at(-1) ?? "") || "etcdctl printed nothing";
}
