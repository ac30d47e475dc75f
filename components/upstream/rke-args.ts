import * as pulumi from "@pulumi/pulumi";
import type { Login, Machine } from "../../engine/contracts/host.js";
import { hasKubernetes, kubeNameOf, type Plan } from "../../engine/contracts/plan.js";
import type { Endpoints } from "../../engine/contracts/target.js";
import { clusterSettings } from "../../engine/distros/rke/cluster-file.js";
import { kubeconfigOf } from "../../engine/distros/rke/kubeconfig.js";
import { parseRkeState } from "../../engine/distros/rke/state.js";
import { reveal } from "../../engine/workstation/secrets.js";
import { toGoYaml } from "../../engine/workstation/yaml.js";
import { withoutStackTrace } from "../run-error.js";

interface Account {
  user: string;
  port: string;
  sshKey?: string;
  sshAgentAuth?: boolean;
}

export interface RkeClusterArgs {
  clusterName: string;
  kubernetesVersion: string;
  enableCriDockerd: boolean;
  ignoreDockerVersion: boolean;
  disablePortCheck: boolean;
  clusterYaml: pulumi.Output<string>;
  nodes: pulumi.Output<
    (Account & {
      address: string;
      internalAddress: string;
      hostnameOverride: string;
      roles: string[];
      labels?: Record<string, string>;
      taints?: { key: string; value: string; effect: string }[];
    })[]
  >;
  /** It turns out undefined without a bastion, which the provider takes and its types do not say. */
  bastionHost: pulumi.Output<Account & { address: string }>;
}

const FIRST_MINOR_WITHOUT_DOCKERSHIM = 24;

/**
 * For `rke.Cluster`, on the machines that Baseline returns. Settings go in as YAML, since the provider reads rke's
 * defaults back into each block that is set, and then shows a difference for ever. Keys do not, since its parse errors
 * quote the YAML.
 */
export function rkeClusterArgs(plan: Plan, machines: pulumi.Input<Machine[]>): RkeClusterArgs {
  const known = pulumi.secret<unknown>({ plan, machines }) as pulumi.Output<{ plan: Plan; machines: Machine[] }>;
  const settings = known.apply(({ plan }) => withoutStackTrace(() => clusterSettings(plan)));
  return {
    clusterName: plan.name,
    // The provider's own default wins over the YAML's.
    kubernetesVersion: String(plan.cluster.release),
    enableCriDockerd: hasKubernetes(plan, FIRST_MINOR_WITHOUT_DOCKERSHIM),
    // The baseline has pinned a version that the plan accepts, which RKE 1.7.0 may be too old to know.
    ignoreDockerVersion: true,
    // Its listeners are published by Docker, past the firewall that they are meant to test.
    disablePortCheck: true,
    clusterYaml: settings.apply(({ nodes, ...rest }) => toGoYaml(rest)),
    nodes: pulumi.all([settings, known]).apply(([{ nodes }, { machines }]) =>
      nodes.map(({ hostname_override: name, address, internal_address, role, labels, taints }) => ({
        address,
        internalAddress: internal_address,
        hostnameOverride: name,
        roles: role,
        ...(labels && { labels }),
        ...(taints && { taints: taints.map((taint) => ({ value: "", ...taint })) }),
        ...accountOf(loginNamed(plan, name, machines)),
      })),
    ),
    bastionHost: known.apply(({ machines: [first] }) => {
      const bastion = first?.bastion;
      return bastion && { address: bastion.host, ...accountOf(bastion) };
    }) as RkeClusterArgs["bastionHost"],
  };
}

/** From the resource's `rkeState`. The provider's own kubeconfig names an address that a lab's user may not reach. */
export function kubeconfigFromState(plan: Plan, rkeState: string, endpoints: Endpoints = {}): string {
  return kubeconfigOf(parseRkeState(rkeState), { plan, endpoints });
}

function loginNamed(plan: Plan, name: string, machines: Machine[]): Login {
  const machine = machines.find((machine) => kubeNameOf(plan, machine.name) === name);
  if (!machine) throw new pulumi.RunError(`No machine was given for ${name}.`);
  return machine.login;
}

/** rke takes a key with a passphrase only from ssh-agent. */
function accountOf({ user, port, privateKey, passphrase }: Login): Account {
  const key = privateKey && !passphrase ? withoutStackTrace(() => reveal(privateKey)) : undefined;
  return { user, port: String(port), ...(key ? { sshKey: `${key.trimEnd()}\n` } : { sshAgentAuth: true }) };
}
