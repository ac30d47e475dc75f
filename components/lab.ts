import * as pulumi from "@pulumi/pulumi";
import { attempt } from "es-toolkit";
import { hasGivenMachines } from "../engine/catalogue.js";
import type { CheckResult } from "../engine/contracts/check.js";
import type { Machine } from "../engine/contracts/host.js";
import { installsCluster, type NodePlan, type Plan } from "../engine/contracts/plan.js";
import { urlsOf, type Urls } from "../engine/contracts/urls.js";
import { loadLab, lockVersions } from "../engine/lab/load.js";
import { noteOrganization } from "../engine/lab/record.js";
import { refuseWhileUnfinished } from "../engine/lab/unfinished.js";
import { Addons } from "./addons.js";
import { Baseline } from "./baseline.js";
import { Cluster } from "./cluster.js";
import { HealthGates } from "./health-gates.js";
import { Machines } from "./machines.js";
import { inProject, planLab, withPulumiSecrets, type LabArgs } from "./plan.js";
import { declare } from "./resource.js";
import { withoutStackTrace } from "./run-error.js";
import { heldPlanFor } from "./state/held-plan.js";
import { noteLabFile } from "./state/owner.js";
import { RkeCluster } from "./upstream/rke-cluster.js";
import { VsphereMachines } from "./upstream/vsphere-machines.js";

/** Tells a finished plan from arguments. */
class Planned {
  constructor(
    readonly plan: Plan,
    readonly file: string,
  ) {}
}

/** For the verbs, which have read the file already. */
export function labOfPlan(plan: Plan, file: string): Lab {
  return new Lab(
    plan.name,
    new Planned(
      withoutStackTrace(() => withPulumiSecrets(plan)),
      file,
    ),
  );
}

/** A whole lab: machines, baseline, cluster, gates and add-ons. */
export class Lab extends pulumi.ComponentResource {
  readonly nodes: pulumi.Output<NodePlan[]>;
  /** Secret. Each logs in as the lab user, so what depends on it waits for the baseline. */
  readonly machines: pulumi.Output<Machine[]>;
  /** Secret. What depends on it waits for the gates. Undefined for a lab with no cluster. */
  readonly kubeconfig: pulumi.Output<string | undefined>;
  readonly urls: pulumi.Output<Urls>;
  readonly gates: pulumi.Output<CheckResult[]>;
  readonly #nodeNames: string[];

  /** The lab of a lab file. The first update writes the exact versions to a lock file beside it. */
  static fromFile(file: string, options?: pulumi.ComponentResourceOptions): Lab {
    const path = inProject(file);
    const plan = withoutStackTrace(() => planForProgram(path));
    return new Lab(plan.name, new Planned(plan, path), options);
  }

  constructor(name: string, args: LabArgs | Planned, options?: pulumi.ComponentResourceOptions) {
    const plan = args instanceof Planned ? args.plan : withoutStackTrace(() => planLab(args));
    super("labwright:index:Lab", name, {}, options);
    for (const warning of plan.warnings) void pulumi.log.warn(warning, this);

    const child = { parent: this };
    const own = plan.upstream?.includes("vsphere") ? undefined : new Machines(name, { plan }, child);
    const booted = own ?? new VsphereMachines(name, { plan }, child);
    const { endpoints, scope } = booted;
    // From then on the lab exists.
    if (!pulumi.runtime.isDryRun())
      scope.id.apply(() => {
        // Under Pulumi's mocks there may be none.
        const [, organization] = attempt(pulumi.getOrganization);
        if (organization) noteOrganization(plan.name, organization);
        if (args instanceof Planned) noteLabFile(plan.name, args.file);
      });
    const baseline = plan.media ? undefined : new Baseline(name, { plan, machines: booted.machines }, child);
    this.nodes = pulumi.output(plan.nodes);
    this.machines = (baseline ?? booted).machines;
    this.#nodeNames = plan.nodes.map((node) => node.name);

    const fleet = { plan, machines: this.machines, endpoints };
    const goesWith = hasGivenMachines(plan) ? undefined : scope;
    const install = (): Cluster | RkeCluster =>
      plan.upstream?.includes("rke")
        ? new RkeCluster(name, fleet, child)
        : new Cluster(name, { ...fleet, identity: own?.identity, goesWith }, child);
    const cluster = installsCluster(plan) ? install() : undefined;
    if (cluster) own?.removeMediaAfter(cluster);
    const running = { ...fleet, machines: (cluster ?? fleet).machines };
    const triggers = [baseline?.revision ?? [], cluster?.revision ?? []].flat();
    const inputs = { plan, endpoints, machines: pulumi.secret(running.machines) };
    const kubeconfig = cluster && pulumi.secret(cluster.kubeconfig);
    const dependsOn = [
      ...(plan.services && kubeconfig
        ? [declare("services", name, { ...inputs, kubeconfig }, { ...child, deletedWith: cluster })]
        : []),
      ...(plan.tools || plan.provisioning
        ? [declare("provisioning", name, { ...inputs, ...(kubeconfig && { kubeconfig }) }, child)]
        : []),
    ];
    const gates =
      cluster &&
      new HealthGates(name, { ...running, kubeconfig: cluster.kubeconfig, triggers }, { ...child, dependsOn });
    const addons =
      plan.addons &&
      new Addons(
        name,
        {
          ...running,
          kubeconfig: gates?.kubeconfig,
          // Rancher runs only on nodes that have a baseline.
          seed: baseline?.seed ?? "",
          goesWith: plan.addons.rancher?.node ? goesWith : cluster,
        },
        child,
      );

    this.kubeconfig = gates?.kubeconfig ?? pulumi.output<string | undefined>(undefined);
    this.urls = cluster || addons ? endpoints.apply((known) => urlsOf(plan, known)) : pulumi.output({});
    this.gates = pulumi.all([gates?.results ?? [], addons?.results ?? []]).apply((all) => all.flat());
    this.registerOutputs({ nodes: this.nodes, urls: this.urls });
  }

  /** One of `machines`. */
  machine(node: string): pulumi.Output<Machine> {
    if (!this.#nodeNames.includes(node))
      throw new pulumi.RunError(`The lab has no node ${node}. Its nodes are ${this.#nodeNames.join(", ")}.`);
    return this.machines.apply((all) => all.find(({ name }) => name === node)!);
  }
}

function planForProgram(file: string): Plan {
  const held = heldPlanFor(file, () => withPulumiSecrets(loadLab(file).plan));
  if (held) return held.isRewind ? held.plan : withPulumiSecrets(held.plan);
  const lab = loadLab(file);
  refuseWhileUnfinished(lab.plan.name);
  const plan = withPulumiSecrets(lab.plan);
  if (!pulumi.runtime.isDryRun()) lockVersions(lab);
  return plan;
}
