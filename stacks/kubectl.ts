import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { pipeline } from "node:stream";
import { execa } from "execa";
import type { Fleet } from "../engine/contracts/distro.js";
import type { Context } from "../engine/contracts/events.js";
import type { RunResult } from "../engine/contracts/host.js";
import { apiPortOf, hasKubernetes, nodesIn, type Plan } from "../engine/contracts/plan.js";
import { ensureProgram } from "../engine/workstation/programs.js";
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
  const program = await ensureProgram("kubectl", context, { kubernetes: kubectlVersionFor(cluster.plan) });
  const env = { KUBECONFIG: await writeKubeconfig(cluster.plan.name, cluster.kubeconfig) };
  const run = async (first: string[]): Promise<RunResult> => {
    const output = capture ? "pipe" : "inherit";
    const options = { env, reject: false, stripFinalNewline: false, cancelSignal: context.signal } as const;
    const ended = await execa(program, [...first, ...args], { ...options, stdio: ["inherit", output, output] });
    return { exitCode: ended.exitCode ?? 130, stdout: ended.stdout ?? "", stderr: ended.stderr ?? "" };
  };

  const isBehindBastion = !cluster.endpoints.api && cluster.machines.some((machine) => machine.bastion);
  if (!isBehindBastion) return run([]);
  const apiName = cluster.plan.cluster.openshift?.apiName;
  const { withFleet } = await import("../engine/operations/fleet.js");
  return withFleet(cluster, (fleet) =>
    throughTunnel(fleet, (server) => run([`--server=${server}`, ...(apiName ? [`--tls-server-name=${apiName}`] : [])])),
  );
}

/** Undefined for the default one. Before 1.18, kubectl could not be told which name a certificate has. */
function kubectlVersionFor(plan: Plan): string | undefined {
  const { kubernetes, version } = plan.cluster;
  if (!kubernetes) return version;
  return hasKubernetes(plan, 18) ? `${kubernetes}.0` : undefined;
}

/** The API's certificate covers 127.0.0.1 or the API's name, so it is still verified. */
async function throughTunnel<T>({ plan, hosts }: Fleet, work: (server: string) => Promise<T>): Promise<T> {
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
