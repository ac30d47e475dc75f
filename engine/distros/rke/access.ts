import { toMerged } from "es-toolkit";
import { refusal } from "../../contracts/error.js";
import type { Machine } from "../../contracts/host.js";
import { apiPortOf, kubeNameOf, type NodePlan } from "../../contracts/plan.js";
import { startJumpServer } from "../../host/jump-server.js";
import { openApi } from "../../kubernetes/api.js";
import type { Fleet } from "../../lab/lab.js";
import type { Workspace } from "../../lab/workspace.js";
import { reveal } from "../../workstation/secrets.js";
import type { Access, Account } from "./cluster-file.js";
import { JobPacing } from "./job-pacing.js";
import { kubeconfigOf } from "./kubeconfig.js";
import { builtIn } from "./members.js";
import { awaitedAfter, Pacing } from "./pacing.js";
import type { RkeState } from "./state.js";

const SSH_PORT = 22;

/**
 * rke checks no host key, and can use only some bastions. So its bastion is a server of ours on 127.0.0.1, which
 * carries each dial over the pinned connection to the node that it is meant for. A node outside the plan is refused, so
 * rke drops it from the cluster without cleaning it.
 */
export async function withAccess<T>(
  fleet: Fleet,
  state: RkeState,
  workspace: Workspace,
  signal: AbortSignal,
  work: (access: Access, onMessage: (message: string) => void) => Promise<T>,
): Promise<T> {
  const [pacing, ended] = [new Pacing(), new AbortController()];
  const jobs = new JobPacing(() => openApi(fleet, kubeconfigOf(state, fleet)));
  const nodeAt = (address: string): NodePlan | undefined =>
    fleet.plan.nodes.find((node) => node.address === address || node.internalAddress === address);
  function onMessage(message: string): void {
    jobs.hear(message);
    const awaited = awaitedAfter(message);
    const node = awaited && nodeAt(awaited.address);
    if (node) pacing.hold(fleet.hosts.get(node.name), awaited.command, AbortSignal.any([signal, ended.signal]));
  }
  const jump = await startJumpServer(async (address, port) => {
    const node = nodeAt(address);
    if (!node) throw new Error(`${address} is not a node of this lab`);
    const host = fleet.hosts.get(node.name);
    const to = port === SSH_PORT ? await host.sshdEndpoint() : { address: node.internalAddress, port };
    const connection = await pacing.connect(host, () => host.connect(to.address, to.port));
    return port === apiPortOf(fleet.plan) ? jobs.pace(connection) : connection;
  });
  try {
    const nodes: Access["nodes"] = {};
    for (const machine of fleet.machines)
      nodes[kubeNameOf(fleet.plan, machine.name)] = await loginOf(machine, workspace);
    const ssh_key_path = await workspace.write("_bastion.key", jump.privateKey);
    const bastion_host = { address: "127.0.0.1", port: jump.port, user: jump.user, ssh_key_path };
    return await work({ nodes, bastion_host }, onMessage);
  } finally {
    ended.abort();
    jobs.close();
    jump.close();
  }
}

/** rke reaches the cluster as it was by the logins in its state, which are an earlier run's, or someone else's. */
export function withLogins(state: RkeState, access: Access): RkeState {
  const built = builtIn(state);
  if (!built) return state;
  const inState = (account: Account | undefined): object =>
    account
      ? {
          ...{ user: account.user, port: String(account.port), sshAgentAuth: account.ssh_agent_auth ?? false },
          ...{ sshKeyPath: account.ssh_key_path ?? "", sshKey: "", sshCert: "", sshCertPath: "" },
        }
      : {};
  const rkeConfig = {
    sshAgentAuth: false,
    nodes: built.nodes.map(({ hostnameOverride }) => inState(access.nodes[hostnameOverride])),
    bastionHost: { address: access.bastion_host?.address, ...inState(access.bastion_host) },
  };
  return toMerged(state, { currentState: { rkeConfig } });
}

async function loginOf({ name, login }: Machine, workspace: Workspace): Promise<Access["nodes"][string]> {
  const account = { user: login.user, port: SSH_PORT };
  if (!login.privateKey) return { ...account, ssh_agent_auth: true };
  if (!login.passphrase) {
    return { ...account, ssh_key_path: await workspace.write(`${name}.key`, `${reveal(login.privateKey)}\n`) };
  }
  throw refusal(
    "rke.passphrase",
    `The key for ${name} has a passphrase, which rke cannot take.`,
    "Hand Cluster the machines that Baseline returns, or load the key into ssh-agent and leave privateKey out.",
    name,
  );
}
