import { execa } from "execa";
import type { Context } from "../engine/contracts/events.js";
import type { RunResult } from "../engine/contracts/host.js";
import { namesOf } from "../engine/contracts/plan.js";
import { throughTunnel } from "../engine/kubernetes/api-tunnel.js";
import { ensureKubectl } from "../engine/workstation/programs.js";
import { writeKubeconfig } from "./kubeconfig-file.js";
import { requireCluster, runningLab } from "./running-lab.js";

/** Without `capture`, kubectl has our terminal, and the result holds only its exit code. */
export async function kubectl(
  file: string,
  args: string[],
  { capture }: { capture: boolean },
  context: Context,
): Promise<RunResult> {
  const cluster = requireCluster(await runningLab(file, context));
  const program = await ensureKubectl(cluster.plan, context);
  const env = { KUBECONFIG: writeKubeconfig(cluster.plan.name, cluster.kubeconfig) };
  const run = async (first: string[]): Promise<RunResult> => {
    const output = capture ? "pipe" : "inherit";
    const options = { env, reject: false, stripFinalNewline: false, cancelSignal: context.signal } as const;
    const ended = await execa(program, [...first, ...args], { ...options, stdio: ["inherit", output, output] });
    return { exitCode: ended.exitCode ?? 130, stdout: ended.stdout ?? "", stderr: ended.stderr ?? "" };
  };

  const isBehindBastion = !cluster.endpoints.api && cluster.machines.some((machine) => machine.bastion);
  if (!isBehindBastion) return run([]);
  const apiName = namesOf(cluster.plan)?.apiName;
  const { withFleet } = await import("../engine/lab/fleet.js");
  return withFleet(cluster, (fleet) =>
    throughTunnel(fleet, (server) => run([`--server=${server}`, ...(apiName ? [`--tls-server-name=${apiName}`] : [])])),
  );
}
