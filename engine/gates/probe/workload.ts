import { randomBytes } from "node:crypto";
import { z } from "zod";
import { LabError } from "../../contracts/error.js";
import { clusterNodes, kubeNameOf, namesOf, type Plan } from "../../contracts/plan.js";
import { stretch } from "../../host/pace.js";
import type { KubernetesApi } from "../../kubernetes/api.js";
import {
  COLLECTIONS,
  ingressManifest,
  NAMESPACE,
  podManifest,
  PROBE_LABEL,
  probeName,
  serviceManifest,
  type Manifest,
  type ProbeRoute,
  type ProbeRun,
} from "./manifests.js";
import { podSchema, summarisePod, type ProbePod } from "./pod-status.js";
import { sweepLeftovers } from "./sweep.js";

const DEFAULT_CLASS = "ingressclass.kubernetes.io/is-default-class";
// Covers every gate's settling time and last try, one after another.
const SPARE_SECONDS = 300;
const SLOW_START_MS = 5000;

const classSchema = z.object({
  metadata: z.object({ name: z.string(), annotations: z.record(z.string(), z.string()).default({}) }),
});
const serviceSchema = z.object({ spec: z.object({ clusterIP: z.string() }) });
const eventSchema = z.object({ message: z.string().optional() });

/** One run's pods, Service and Ingress or Route. Each is made on first need, and again if that failed. */
export class ProbeWorkload {
  readonly nonce = randomBytes(6).toString("hex");
  readonly ingressHost: string;
  readonly run: ProbeRun;
  /** By path. A failed creation is dropped, so that it is tried again. */
  private readonly creations = new Map<string, Promise<void>>();
  /** Every path that may exist: a request that failed may still have taken effect. */
  private readonly touched = new Set<string>();
  private sweeping?: Promise<unknown>;
  private removed = false;
  private readonly begun = performance.now();

  constructor(
    private readonly api: KubernetesApi,
    private readonly plan: Plan,
    timeoutSeconds: number,
    private readonly route?: ProbeRoute,
  ) {
    this.run = { nonce: this.nonce, lifetimeSeconds: Math.ceil(timeoutSeconds) + Math.ceil(SPARE_SECONDS * stretch()) };
    const apps = namesOf(plan)?.appsDomain;
    this.ingressHost = apps ? `${probeName(this.run)}.${apps}` : `${this.nonce}.probe.${plan.network.domain}`;
  }

  /** Creates the pods. The Service and the sweep start beside them, and do not make this fail. */
  async deploy(signal: AbortSignal): Promise<void> {
    await this.api.reach(signal);
    this.ensureService().catch(() => {});
    const { pods, services, ingresses } = COLLECTIONS;
    const used = [pods, services, COLLECTIONS.claims, COLLECTIONS.policies, this.route?.collection ?? ingresses];
    if (!this.removed) this.sweeping ??= sweepLeftovers(this.api, used).catch(() => {});
    await Promise.all(this.plannedPods().map((pod) => this.ensurePod(pod)));
  }

  /** A wait that advances can outlast the probe's lifetime, after which its pods stop and other runs sweep it away. */
  async renew(signal: AbortSignal): Promise<void> {
    if (performance.now() - this.begun < this.run.lifetimeSeconds * 1000 || this.touched.size === 0) return;
    this.creations.clear();
    await Promise.all([this.ensureService(), this.pods(signal)]);
  }

  /** One for each cluster node. A pod that has gone or failed is made again by the next call. */
  async pods(signal: AbortSignal): Promise<ProbePod[]> {
    await Promise.all(this.plannedPods().map((pod) => this.ensurePod(pod)));
    const { items, now } = await this.api.list(this.selecting(COLLECTIONS.pods), podSchema, signal);
    const describe = async ({ name, node }: { name: string; node: string }): Promise<ProbePod> => {
      const path = `${COLLECTIONS.pods}/${name}`;
      const found = items.find(({ metadata }) => metadata.name === name);
      if (found?.status.phase === "Failed") await this.api.delete(path);
      if (!found || found.status.phase === "Failed") this.creations.delete(path);
      if (!found) return { node, reason: "Deleted" };
      const pod = summarisePod(node, found);
      const slow = now - Date.parse(found.metadata.creationTimestamp) > SLOW_START_MS;
      return "reason" in pod && !pod.message && slow ? { ...pod, message: await this.lastWarning(name, signal) } : pod;
    };
    return Promise.all(this.plannedPods().map(describe));
  }

  /** The name is as a pod would look it up, without the cluster's domain. */
  async service(signal: AbortSignal): Promise<{ name: string; address: string }> {
    await this.ensureService();
    const [service] = (await this.api.list(this.selecting(COLLECTIONS.services), serviceSchema, signal)).items;
    if (!service) throw new Error(`The Service ${NAMESPACE}/${probeName(this.run)} was deleted while in use`);
    return { name: `${probeName(this.run)}.${NAMESPACE}`, address: service.spec.clusterIP };
  }

  async ensureIngress(signal: AbortSignal): Promise<void> {
    await this.deploy(signal);
    await this.ensureService();
    if (this.route) return this.ensure(this.route.collection, this.route.manifest(this.run, this.ingressHost));
    const known = this.creations.get(`${COLLECTIONS.ingresses}/${probeName(this.run)}`);
    if (known) return known;
    const { items } = await this.api.list("/apis/networking.k8s.io/v1/ingressclasses", classSchema, signal);
    const chosen = items.find(({ metadata }) => metadata.annotations[DEFAULT_CLASS] === "true") ?? items[0];
    if (!chosen) throw new Error("the cluster has no IngressClass");
    await this.ensure(COLLECTIONS.ingresses, ingressManifest(this.run, this.ingressHost, chosen.metadata.name));
  }

  /** Takes no signal, because it must also work after an interruption. */
  async remove(): Promise<void> {
    this.removed = true;
    const remove = async (path: string): Promise<void> => {
      // A creation that is still on its way would arrive after the deletion.
      await this.creations.get(path)?.catch(() => {});
      await this.api.delete(path);
    };
    const outcomes = await Promise.allSettled([...[...this.touched].map(remove), this.sweeping]);
    const failed = outcomes.find((outcome) => outcome.status === "rejected");
    if (failed) throw failed.reason;
  }

  private plannedPods(): { name: string; node: string }[] {
    return clusterNodes(this.plan).map(({ name }, index) => ({
      name: `${probeName(this.run)}-${index + 1}`,
      node: name,
    }));
  }

  private selecting(collection: string): string {
    return `${collection}?labelSelector=${encodeURIComponent(`${PROBE_LABEL}=${this.nonce}`)}`;
  }

  /** Why a sandbox cannot be made shows only in events. */
  private async lastWarning(pod: string, signal: AbortSignal): Promise<string | undefined> {
    const selector = encodeURIComponent(`involvedObject.name=${pod},type=Warning`);
    const path = `/api/v1/namespaces/${NAMESPACE}/events?fieldSelector=${selector}`;
    return (await this.api.list(path, eventSchema, signal)).items.at(-1)?.message;
  }

  private ensurePod(pod: { name: string; node: string }): Promise<void> {
    const node = kubeNameOf(this.plan, pod.node);
    return this.ensure(COLLECTIONS.pods, podManifest(this.run, { ...pod, node }, this.plan.gates.image));
  }

  private ensureService(): Promise<void> {
    return this.ensure(COLLECTIONS.services, serviceManifest(this.run));
  }

  /** Whether that object has been created. */
  has(collection: string, name: string): boolean {
    return this.creations.has(`${collection}/${name}`);
  }

  /** It goes with the probe. */
  async ensure(collection: string, manifest: Manifest): Promise<void> {
    if (this.removed) throw new Error("The probe has been removed");
    const path = `${collection}/${manifest.metadata.name}`;
    const creation =
      this.creations.get(path) ??
      this.api.create(collection, manifest).catch((cause: Error) => {
        this.creations.delete(path);
        const message = `Cannot create the probe's ${manifest.kind}: ${cause.message}`;
        const fix = `Check that the controllers run, and that no admission rule or quota in ${NAMESPACE} forbids it.`;
        throw new LabError({ category: "gate", code: "probe.refused", message, fix }, { cause });
      });
    this.creations.set(path, creation);
    this.touched.add(path);
    return creation;
  }
}
