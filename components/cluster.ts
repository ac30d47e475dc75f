import * as pulumi from "@pulumi/pulumi";
import type { Machine } from "../engine/contracts/host.js";
import type { Endpoints } from "../engine/contracts/target.js";
import type { BaselineArgs } from "./baseline.js";
import { declare } from "./resource.js";

export interface ClusterArgs extends BaselineArgs {
  /** Where the workstation reaches the API and ingress, if not at the nodes' own addresses. */
  endpoints?: pulumi.Input<Endpoints>;
  /** A resource whose deletion takes the machines with it. When it goes too, the cluster is not uninstalled first. */
  goesWith?: pulumi.Resource;
  /** From Machines, where those boot an ISO. They then need no Baseline. */
  identity?: pulumi.Input<string>;
}

/** Installs the plan's distro. It is updated, and never replaced. */
export class Cluster extends pulumi.ComponentResource {
  /** Secret, and not yet proven: take the one from HealthGates. */
  readonly kubeconfig: pulumi.Output<string>;
  /** Changes whenever the cluster has been installed or updated. */
  readonly revision: pulumi.Output<string>;
  /** The machines that went in, with the host keys of a system that the install has brought. */
  readonly machines: pulumi.Output<Machine[]>;

  constructor(name: string, args: ClusterArgs, options?: pulumi.ComponentResourceOptions) {
    super("labwright:index:Cluster", name, {}, options);
    const { plan, machines, endpoints = {}, goesWith } = args;
    // A resource of its own, so that the CA is saved before any node trusts it.
    const identity =
      args.identity ?? declare("identity", name, { plan }, { parent: this, dependsOn: goesWith }).identity;
    const inputs = { plan, machines: pulumi.secret(machines), endpoints, identity };
    // An ISO is booted only by new machines, which need neither checking nor cleaning.
    const footprint = args.identity
      ? undefined
      : declare("footprint", name, inputs, { parent: this, deletedWith: goesWith });
    const installation = declare("installation", name, inputs, { parent: this, dependsOn: footprint });
    this.kubeconfig = installation.kubeconfig;
    this.revision = installation.revision;
    this.machines = pulumi.all([installation.pinned, inputs.machines]).apply(([pinned, given]) => pinned ?? given);
    this.registerOutputs({});
  }
}
