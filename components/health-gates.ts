import * as pulumi from "@pulumi/pulumi";
import type { CheckResult } from "../engine/contracts/check.js";
import type { ClusterArgs } from "./cluster.js";
import { declare } from "./resource.js";

export interface HealthGatesArgs extends Omit<ClusterArgs, "goesWith" | "identity"> {
  kubeconfig: pulumi.Input<string>;
  /** With `gates.run: changes`, a change to any of these reruns the gates too. */
  triggers?: pulumi.Input<unknown>[];
}

/** Proves etcd, the API, the nodes, the pod network, DNS and ingress. A failure fails the update. */
export class HealthGates extends pulumi.ComponentResource {
  /** The kubeconfig that went in. What depends on it waits for the gates. */
  readonly kubeconfig: pulumi.Output<string>;
  readonly results: pulumi.Output<CheckResult[]>;

  constructor(name: string, args: HealthGatesArgs, options?: pulumi.ComponentResourceOptions) {
    super("labwright:index:HealthGates", name, {}, options);
    const { plan, endpoints = {}, triggers = [] } = args;
    const secrets = { machines: pulumi.secret(args.machines), kubeconfig: pulumi.secret(args.kubeconfig) };
    const gates = declare("gates", name, { plan, endpoints, triggers, ...secrets }, { parent: this });
    this.kubeconfig = gates.kubeconfig;
    this.results = gates.results;
    this.registerOutputs({});
  }
}
