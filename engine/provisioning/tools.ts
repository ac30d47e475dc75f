// What a student expects to find on a control-plane node.
import { readFileSync } from "node:fs";
import { identify } from "../baseline/identify.js";
import { installMissing } from "../baseline/packages/operations.js";
import { loadDistro } from "../catalogue.js";
import { LabError } from "../contracts/error.js";
import { runTask, warn, type Context } from "../contracts/events.js";
import type { Host } from "../contracts/host.js";
import { apiPortOf, nodesIn } from "../contracts/plan.js";
import { runScript } from "../host/commands.js";
import { placeProgram, PROGRAMS } from "../host/node-program.js";
import { sideBySide } from "../host/side-by-side.js";
import { readKubeconfig, renderKubeconfig } from "../kubernetes/kubeconfig.js";
import type { Fleet } from "../lab/lab.js";
import { packagePath } from "../workstation/paths.js";
import type { NodeProgram } from "../workstation/programs/for-nodes.js";

/** What cannot be had is a warning, since the cluster works without it. */
export async function setUpTools({ plan, hosts }: Fleet, kubeconfig: string, context: Context): Promise<void> {
  const { etcd } = (await loadDistro(plan.cluster.kind)).connect;
  const script = readFileSync(packagePath("probes", "tools.sh"), "utf8");
  const access = {
    ...readKubeconfig(kubeconfig),
    server: `https://127.0.0.1:${apiPortOf(plan)}`,
    servername: undefined,
  };
  const input = renderKubeconfig(plan.name, access);
  const files = "caFile" in etcd ? [etcd.caFile, etcd.certFile, etcd.keyFile] : [];

  async function setUp(host: Host, context: Context): Promise<void> {
    const link = async (): Promise<string[]> =>
      (await runScript(host, script, [PROGRAMS, plan.user, ...files], { input, signal: context.signal }))
        .split("\n")
        .filter(Boolean);
    const lacking = await link();
    const namesOf = (kind: string): string[] =>
      lacking.flatMap((line) => (line.startsWith(`${kind} `) ? line.slice(kind.length + 1) : []));
    const orWarn = (names: string, work: Promise<void>): Promise<void> =>
      work.catch((error: unknown) => {
        context.signal.throwIfAborted();
        if (!(error instanceof LabError)) throw error;
        warn(context, `${host.name} has no ${names}. ${error.message} ${error.fields.fix}`);
      });
    const packages = namesOf("package");
    const install = async (): Promise<void> =>
      installMissing(host, await identify({ plan, userKey: { publicKey: "" } }, host, context), packages, context);
    await Promise.all([
      packages.length > 0 && orWarn(packages.join(", "), install()),
      ...namesOf("program").map((name) =>
        orWarn(name, placeProgram(host, name as NodeProgram, context, plan.cluster.version)),
      ),
    ]);
    if (lacking.length > 0) await link();
  }

  await runTask(context, { phase: "addons", title: "Set up kubectl and the other tools" }, (context) =>
    sideBySide(nodesIn(plan, "controlplane"), ({ name }) => setUp(hosts.get(name), context)),
  );
}
