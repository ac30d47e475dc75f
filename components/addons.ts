import * as pulumi from "@pulumi/pulumi";
import type { CheckResult } from "../engine/contracts/check.js";
import type { Plan } from "../engine/contracts/plan.js";
import type { ClusterArgs } from "./cluster.js";
import { declare } from "./resource.js";

export interface AddonsArgs extends Pick<ClusterArgs, "machines" | "endpoints"> {
  /** From `planLab`. */
  plan: Plan;
  /** From HealthGates. Left out where Rancher's container is all that the lab has. */
  kubeconfig?: pulumi.Input<string>;
  /** Any lasting secret, such as Baseline's. Rancher's password is made from it. */
  seed: pulumi.Input<string>;
  /** A resource whose deletion takes the add-ons with it. When it goes too, they are not uninstalled first. */
  goesWith?: pulumi.Resource;
}

/** Installs the plan's Rancher, charts and manifests, registers the cluster, and proves both. */
export class Addons extends pulumi.ComponentResource {
  readonly results: pulumi.Output<CheckResult[]>;

  constructor(name: string, args: AddonsArgs, options?: pulumi.ComponentResourceOptions) {
    super("labwright:index:Addons", name, {}, options);
    const { plan, endpoints = {}, goesWith } = args;
    const kubeconfig = args.kubeconfig === undefined ? undefined : pulumi.secret(args.kubeconfig);
    const secrets = {
      machines: pulumi.secret(args.machines),
      seed: pulumi.secret(args.seed),
      ...(kubeconfig && { kubeconfig }),
    };
    const inputs = { plan, endpoints, ...secrets };
    const footprint = declare("addonFootprint", name, inputs, { parent: this, deletedWith: goesWith });
    const addons = declare("addons", name, inputs, { parent: this, dependsOn: footprint });
    const registration =
      plan.addons?.register &&
      kubeconfig &&
      declare("registration", name, { ...inputs, kubeconfig }, { parent: this, dependsOn: addons });
    this.results = pulumi.all([addons.results, registration?.results ?? []]).apply((all) => all.flat());
    this.registerOutputs({});
  }
}
