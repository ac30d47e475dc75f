import { z } from "zod";
import { type Context, runTask } from "../../contracts/events.js";
import type { Machine } from "../../contracts/host.js";
import { withHosts } from "../../host/hosts.js";
import { waitForHost } from "../../host/wait.js";
import type { Fleet } from "../../lab/lab.js";
import type { Installation, InstallRequest } from "../distro.js";
import { openShiftKubeconfig } from "../openshift/kubeconfig.js";
import { awaitBootstrap } from "./follow.js";
import { parseIdentity } from "./identity.js";

// As long as upstream waits.
const OPERATORS_SECONDS = 90 * 60;

/** A stored format. `builtAt` names the ISO that the cluster came from. */
const stateSchema = z.object({ format: z.literal(1), builtAt: z.string(), hostKeys: z.record(z.string(), z.string()) });
type State = z.output<typeof stateSchema>;

export async function install(fleet: Fleet, request: InstallRequest, context: Context): Promise<Installation> {
  const identity = parseIdentity(request.identity);
  const kubeconfig = openShiftKubeconfig(identity.kubeconfig, fleet);
  let state = request.previous === undefined ? undefined : stateSchema.parse(JSON.parse(request.previous));
  if (state?.builtAt !== identity.builtAt) {
    const task = (title: string, work: (context: Context) => Promise<void>): Promise<void> =>
      runTask(context, { phase: "install", title }, work);
    await task("Install the nodes, and bootstrap the control plane", (context) =>
      awaitBootstrap(fleet, identity, context),
    );
    await task(`Let the operators complete OKD ${fleet.plan.cluster.release}`, (context) =>
      request.prove({ kubeconfig, gates: ["api.version"], timeoutSeconds: OPERATORS_SECONDS }, context),
    );
    state = { format: 1, builtAt: identity.builtAt, hostKeys: await readHostKeys(fleet.machines, context) };
  }
  const { hostKeys } = state;
  const pinned = fleet.machines.map((machine) => ({
    ...machine,
    login: { ...machine.login, hostKey: hostKeys[machine.name] },
  }));
  return { state: JSON.stringify(state), kubeconfig, pinned };
}

/** The installed system made them itself, so they are pinned at this first contact. */
function readHostKeys(machines: Machine[], context: Context): Promise<State["hostKeys"]> {
  return withHosts(machines, async (hosts) => {
    const keys = machines.map(async ({ name }) => {
      await waitForHost(hosts.get(name), context);
      return [name, await hosts.get(name).hostKey({ signal: context.signal })] as const;
    });
    return Object.fromEntries(await Promise.all(keys));
  });
}
