import { LabError, messageOf } from "../contracts/error.js";
import { runTask, warn, type Context } from "../contracts/events.js";
import type { Machine } from "../contracts/host.js";
import type { Plan } from "../contracts/plan.js";
import type { KeyPair } from "../contracts/target.js";
import { withHosts, type SshHosts } from "../host/hosts.js";
import { sideBySide } from "../host/side-by-side.js";
import { waitForHost } from "../host/wait.js";
import { converge, differences } from "./converge.js";
import { identify } from "./identify.js";
import { firewallStep, stepsFor } from "./steps/index.js";
import { waitForCloudInit } from "./waits.js";

export interface BaselineRequest {
  plan: Plan;
  machines: Machine[];
  userKey: KeyPair;
}

type SshHost = ReturnType<SshHosts["get"]>;

/** Returns the same machines, logging in as the lab user, with their host keys pinned. */
export function applyBaseline(request: BaselineRequest, context: Context): Promise<Machine[]> {
  return withHosts(request.machines, async (hosts) => {
    // A node that fails does not cut the others off in the middle of a package install.
    const results = await Promise.allSettled(
      request.machines.map((machine) =>
        runTask(context, { phase: "baseline", title: `Prepare ${machine.name}` }, (inner) =>
          prepare(request, machine, hosts.get(machine.name), inner),
        ),
      ),
    );
    return results.map((result) => {
      if (result.status === "rejected") throw result.reason;
      return result.value;
    });
  });
}

/** What `applyBaseline` would have to repair, a phrase each. */
export function inspectBaseline(request: BaselineRequest, context: Context): Promise<string[]> {
  return withHosts(request.machines, async (hosts) => {
    const drift = await Promise.all(request.machines.map(({ name }) => inspect(request, hosts.get(name), context)));
    return drift.flat();
  });
}

/** For when the cluster has let its departed nodes go. A firewall that is not as the baseline left it stays as it is. */
export function shutOutDeparted({ plan, machines }: Omit<BaselineRequest, "userKey">, context: Context): Promise<void> {
  return withHosts(machines, async (hosts) => {
    await sideBySide(machines, async ({ name }) => {
      const host = hosts.get(name);
      try {
        const subject = await identify({ plan, userKey: { publicKey: "" } }, host, context);
        if ((await firewallStep(subject).inspect(host, context)).length > 0) return;
        await converge(host, [firewallStep({ ...subject, prune: true })], context);
      } catch (error) {
        if (!(error instanceof LabError)) throw error;
        warn(context, `The firewall of ${name} may still admit the nodes that have left: ${error.message}`);
      }
    });
  });
}

async function prepare(request: BaselineRequest, machine: Machine, host: SshHost, context: Context): Promise<Machine> {
  await waitForHost(host, context);
  await waitForCloudInit(host, context);
  await converge(host, stepsFor(await identify(request, host, context)), context);
  const hostKey = await host.hostKey({ signal: context.signal });
  const privateKey = { value: request.userKey.privateKey };
  const login = { host: machine.login.host, port: machine.login.port, user: request.plan.user, privateKey, hostKey };
  return { ...machine, login };
}

async function inspect(request: BaselineRequest, host: SshHost, context: Context): Promise<string[]> {
  try {
    const found = await differences(host, stepsFor(await identify(request, host, context)), context);
    return found.flatMap(({ drift }) => drift.map((phrase) => `${host.name}: ${phrase}`));
  } catch (error) {
    context.signal.throwIfAborted();
    if (!(error instanceof LabError)) throw error;
    return [`${host.name}: cannot be inspected: ${messageOf(error)}`];
  }
}
