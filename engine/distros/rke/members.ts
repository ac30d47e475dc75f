// The cluster as rke last left it, beside the machines that there are now. Nodes go by their names in Kubernetes.
import { omit } from "es-toolkit";
import { z } from "zod";
import { LabError } from "../../contracts/error.js";
import { clusterNodes, kubeNameOf, nodesIn, type Plan, ROLES } from "../../contracts/plan.js";
import type { Fleet } from "../../lab/lab.js";
import type { Departure } from "../distro.js";
import type { Installed, RkeState } from "./state.js";

const extraArgs = z.record(z.string(), z.string()).nullish();

const builtSchema = z.looseObject({
  rkeConfig: z.looseObject({
    kubernetesVersion: z.string(),
    services: z
      .looseObject({
        kubeApi: z.looseObject({ serviceClusterIpRange: z.string().optional(), extraArgs }).optional(),
        kubeController: z.looseObject({ clusterCidr: z.string().optional(), extraArgs }).optional(),
      })
      .optional(),
    nodes: z.array(
      z.looseObject({ hostnameOverride: z.string(), internalAddress: z.string(), role: z.array(z.enum(ROLES)) }),
    ),
  }),
});

export interface Membership {
  /** The members that stay, on the machines and with the roles that they had. */
  survivors: Plan;
  departures: Departure[];
  /** The installer's name for the version that runs. */
  release: string;
}

/** Undefined until rke has built a cluster. */
export function builtIn(state: RkeState): z.output<typeof builtSchema>["rkeConfig"] | undefined {
  return builtSchema.safeParse(state.currentState).data?.rkeConfig;
}

export function instancesOf({ plan, machines }: Fleet, nodes = clusterNodes(plan)): Installed["instances"] {
  const idOf = (name: string): string => machines.find((machine) => machine.name === name)?.instanceId ?? "";
  return Object.fromEntries(nodes.map(({ name }) => [kubeNameOf(plan, name), idOf(name)]));
}

export function membershipOf(fleet: Fleet, { rke, instances }: Installed): Membership {
  const { nodes, kubernetesVersion } = builtSchema.parse(rke.currentState).rkeConfig;
  const present = instancesOf(fleet, fleet.plan.nodes);
  const survivors = clusterNodes(fleet.plan).flatMap((node) => {
    const name = kubeNameOf(fleet.plan, node.name);
    const member = nodes.find(({ hostnameOverride }) => hostnameOverride === name);
    return member && instances[name] === present[name] ? [{ ...node, roles: member.role }] : [];
  });
  const staying = survivors.map(({ name }) => kubeNameOf(fleet.plan, name));
  const departures = nodes
    .filter(({ hostnameOverride }) => !staying.includes(hostnameOverride))
    .map(({ hostnameOverride: name, internalAddress: address }) => ({
      name,
      address,
      rebuilt: Object.hasOwn(present, name) && instances[name] !== present[name],
    }));
  return { survivors: { ...fleet.plan, nodes: survivors }, departures, release: kubernetesVersion };
}

/** A machine that was rebuilt no longer votes. One that leaves the plan still does. */
export function requireQuorum({ rke }: Installed, { survivors, departures }: Membership): void {
  const voters = builtSchema.parse(rke.currentState).rkeConfig.nodes.filter(({ role }) => role.includes("etcd"));
  const rebuilt = departures.filter((departure) => departure.rebuilt).map(({ name }) => name);
  const hasQuorum = voters.filter((voter) => !rebuilt.includes(voter.hostnameOverride)).length > voters.length / 2;
  if (hasQuorum && nodesIn(survivors, "controlplane").length > 0) return;
  const names = (rebuilt.length > 0 ? rebuilt : departures.map(({ name }) => name)).join(", ");
  throw new LabError({
    category: "install",
    code: "rke.cannot-rejoin",
    subject: names,
    message: `${names} ${rebuilt.length > 0 ? "had to be rebuilt" : "would leave"}, and the other nodes have no ${hasQuorum ? "control plane" : "etcd quorum"}.`,
    fix: "Run `labwright recreate`, which deletes the lab's data.",
  });
}

/**
 * As if those nodes had never joined. rke would take a rebuilt machine for the member that it has replaced, since it
 * knows a node by its address, and would spend half a minute dialling each one that has left.
 */
export function without(current: Installed, names: string[]): Installed {
  const built = builtSchema.parse(current.rke.currentState);
  const nodes = built.rkeConfig.nodes.filter(({ hostnameOverride }) => !names.includes(hostnameOverride));
  return {
    ...current,
    serial: current.serial + 1,
    digest: "",
    instances: omit(current.instances, names),
    rke: { ...current.rke, currentState: { ...built, rkeConfig: { ...built.rkeConfig, nodes } } },
  };
}
