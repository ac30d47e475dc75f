import * as pulumi from "@pulumi/pulumi";
import type { Endpoints } from "../engine/contracts/target.js";
import type { BaselineArgs } from "./baseline.js";
import { declare } from "./resource.js";

export interface ClusterArgs extends BaselineArgs {
  /** Where the workstation reaches the API and ingress, if not at the nodes' own addresses. */
  endpoints?: pulumi.Input<Endpoints>;
  /** A resource whose deletion takes the machines with it. When it goes too, the cluster is not uninstalled first. */
  goesWith?: pulumi.Resource;
}

/** Installs the plan's distro. It is updated, and never replaced. */
export class Cluster extends pulumi.ComponentResource {
  /** Secret, and not yet proven: take the one from HealthGates. */
  readonly kubeconfig: pulumi.Output<string>;
  /** Changes whenever the cluster has been installed or updated. */
  readonly revision: pulumi.Output<string>;

  constructor(name: string, args: ClusterArgs, options?: pulumi.ComponentResourceOptions) {
    super("labwright:index:Cluster", name, {}, options);
    const { plan, machines, endpoints = {}, goesWith } = args;
    // A resource of its own, so that the CA is saved before any node trusts it.
    const { identity } = declare("identity", name, { plan }, { parent: this, dependsOn: goesWith });
    const inputs = { plan, machines: pulumi.secret(machines), endpoints, identity };
    const footprint = declare("footprint", name, inputs, { parent: this, deletedWith: goesWith });
    const installation = declare("installation", name, inputs, { parent: this, dependsOn: footprint });
    this.kubeconfig = installation.kubeconfig;
    this.revision = installation.revision;
    this.registerOutputs({});
  }
}
