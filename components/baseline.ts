import * as pulumi from "@pulumi/pulumi";
import type { Machine } from "../engine/contracts/host.js";
import type { Plan } from "../engine/contracts/plan.js";
import { declare } from "./resource.js";

export interface BaselineArgs {
  /** From `planLab`. */
  plan: pulumi.Input<Plan>;
  /** One for each node of the plan, made by anything. They are stored as a secret. */
  machines: pulumi.Input<Machine[]>;
}

/** Makes the machines agree: hostnames, the lab user, time, kernel, Docker and the firewall. */
export class Baseline extends pulumi.ComponentResource {
  /** The same machines, logging in as the lab user, with their host keys pinned. */
  readonly machines: pulumi.Output<Machine[]>;
  /** Secret. The lab user's key is made from it, and it lasts as long as the lab. */
  readonly seed: pulumi.Output<string>;
  /** Changes whenever the baseline has been applied. */
  readonly revision: pulumi.Output<string>;

  constructor(name: string, { plan, machines }: BaselineArgs, options?: pulumi.ComponentResourceOptions) {
    super("labwright:index:Baseline", name, {}, options);
    const setup = declare("nodeSetup", name, { plan, machines: pulumi.secret(machines) }, { parent: this });
    this.machines = setup.prepared;
    this.seed = setup.seed;
    this.revision = setup.revision;
    this.registerOutputs({});
  }
}
