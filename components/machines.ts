import * as pulumi from "@pulumi/pulumi";
import { describeTarget } from "../engine/catalogue.js";
import type { Machine } from "../engine/contracts/host.js";
import type { Plan } from "../engine/contracts/plan.js";
import type { Endpoints } from "../engine/contracts/target.js";
import { declare } from "./resource.js";

export interface MachinesArgs {
  /** From `planLab`. */
  plan: Plan;
}

/** A machine for each node of the plan, from the plan's target. */
export class Machines extends pulumi.ComponentResource {
  /** Secret, since each holds its login. */
  readonly machines: pulumi.Output<Machine[]>;

  /** Where the workstation reaches a lab that it cannot dial directly. */
  readonly endpoints: pulumi.Output<Endpoints>;
  /** Deleting it removes all that carries the lab's ID. */
  readonly scope: pulumi.CustomResource;
  /** Secret. Present where the machines boot an ISO, which holds the cluster's identity. */
  readonly identity?: pulumi.Output<string>;
  readonly #removeMedia?: (after: pulumi.Resource) => void;

  constructor(name: string, { plan }: MachinesArgs, options?: pulumi.ComponentResourceOptions) {
    super("labwright:index:Machines", name, {}, options);
    const child = { parent: this };
    const scope = declare("scope", name, { plan }, child);
    const { mark, seed } = scope;
    const { site } = declare("site", name, { plan, mark, seed }, child);
    const media = plan.media && declare("media", name, { plan, mark, seed, site }, child);
    const shared = {
      target: plan.target,
      os: plan.os,
      network: plan.network,
      mark,
      seed,
      site,
      ...(media && { media: media.booting }),
    };
    const machines = plan.nodes.map((node) => declare("machine", `${name}/${node.name}`, { ...shared, node }, child));

    if (describeTarget(plan)?.can.placement) {
      const instances = machines.map(({ machine }) => pulumi.unsecret(machine.apply(({ instanceId }) => instanceId)));
      declare("placement", name, { plan, mark, instances: pulumi.all(instances) }, child);
    }

    this.scope = scope;
    this.identity = media?.identity;
    this.#removeMedia =
      media &&
      ((dependsOn) =>
        void declare(
          "mediaRemoval",
          name,
          { target: plan.target, mark, image: media.booting.image },
          { ...child, dependsOn },
        ));
    this.machines = pulumi.all(machines.map(({ machine }) => machine));
    this.endpoints = pulumi.unsecret(site.endpoints);
    this.registerOutputs({ endpoints: this.endpoints });
  }

  /** Ejects and deletes the ISO, if there is one, once the cluster is installed. */
  removeMediaAfter(cluster: pulumi.Resource): void {
    this.#removeMedia?.(cluster);
  }
}
