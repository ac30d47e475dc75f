import { isEqual, uniqWith } from "es-toolkit";
import { clusterNodes, taintsOf, type Plan } from "../../contracts/plan.js";
import type { KubernetesApi } from "../../kubernetes/api.js";
import { CONFINED, PROBE_LABEL, probeMetadata, probeName, runAs, type Manifest, type ProbeRun } from "./manifests.js";
import { sweepLeftovers } from "./sweep.js";

const NAMESPACES = "/api/v1/namespaces";

/** One run's own namespace, in which the gates do what a user does. */
export class ProbeNamespace {
  readonly name: string;
  readonly path: string;
  private creation?: Promise<unknown>;
  private isTouched = false;

  constructor(
    private readonly api: KubernetesApi,
    private readonly run: ProbeRun,
    /** The cluster chooses each pod's user ID, and refuses one that asks. */
    private readonly assignsUsers = false,
  ) {
    this.name = probeName(run);
    this.path = `${NAMESPACES}/${this.name}`;
  }

  async ensure(): Promise<void> {
    this.isTouched = true;
    const namespace = { apiVersion: "v1", kind: "Namespace", metadata: probeMetadata(this.run) };
    this.creation ??= Promise.all([
      this.api.create(NAMESPACES, namespace),
      sweepLeftovers(this.api, [NAMESPACES]).catch(() => {}),
    ]);
    await this.creation.catch((error: unknown) => {
      this.creation = undefined;
      throw error;
    });
  }

  /** As a user's: it is scheduled, and gets a token. It tolerates only the taints that the lab file asks for. */
  deployment(plan: Plan): Manifest {
    const labels = { [PROBE_LABEL]: this.run.nonce };
    const taints = clusterNodes(plan).flatMap(taintsOf);
    const container = {
      name: "probe",
      image: plan.gates.image,
      imagePullPolicy: "IfNotPresent",
      command: ["sleep", `${this.run.lifetimeSeconds}`],
      securityContext: CONFINED,
    };
    const pod = {
      tolerations: uniqWith(
        taints.map(({ key }) => ({ key, operator: "Exists" })),
        isEqual,
      ),
      terminationGracePeriodSeconds: 0,
      securityContext: this.assignsUsers ? {} : runAs(),
      containers: [container],
    };
    const spec = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } };
    return { apiVersion: "apps/v1", kind: "Deployment", metadata: probeMetadata(this.run, "probe"), spec };
  }

  /** Kubernetes takes a fixed 5 s more to finish, which nobody waits for. */
  async remove(): Promise<void> {
    await this.creation?.catch(() => {});
    if (this.isTouched) await this.api.delete(this.path);
  }
}
