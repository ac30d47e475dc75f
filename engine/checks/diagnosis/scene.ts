import type { Service } from "../../contracts/anatomy.js";
import type { CheckResult } from "../../contracts/check.js";
import { clusterNodes, type NodePlan } from "../../contracts/plan.js";
import type { ClusterEvidence, Evidence, LabOutline, MeshEvidence, NodeEvidence } from "../evidence/evidence.js";
import type { RecordsEvidence } from "../evidence/records.js";
import type { EtcdObservation } from "../gates/etcd-members.js";
import { type Failure, isFailure } from "../observation.js";
import * as read from "./readings.js";

export interface BlindSpot {
  /** Absent for what belongs to no one node. */
  node?: string;
  what: string;
  why: string;
}

/** The evidence, as causes read it. Asking for something that could not be seen gives undefined, and is noted. */
export class Scene {
  readonly lab: LabOutline;
  readonly blindSpots: BlindSpot[] = [];

  constructor(readonly evidence: Evidence) {
    this.lab = evidence.lab;
  }

  /** Those that answered. */
  get nodes(): NodeScene[] {
    return clusterNodes(this.lab).flatMap((plan) => {
      const found = this.see(this.evidence.nodes[plan.name] ?? { error: "nothing is recorded" }, "the node", plan.name);
      return found ? [new NodeScene(this, plan, found)] : [];
    });
  }

  get mesh(): MeshEvidence {
    const mesh = this.see(this.evidence.mesh, "the ports") ?? { probes: [], holders: [], unseen: {} };
    for (const [node, why] of Object.entries(mesh.unseen)) this.blindSpots.push({ node, what: "its ports", why });
    return mesh;
  }

  get etcd(): EtcdObservation {
    return this.see(this.evidence.etcd, "etcd") ?? [];
  }

  get cluster(): ClusterEvidence | undefined {
    return this.see(this.evidence.cluster, "the Kubernetes API");
  }

  /** For a cause that can do without it. */
  get clusterIfSeen(): ClusterEvidence | undefined {
    return isFailure(this.evidence.cluster) ? undefined : this.evidence.cluster;
  }

  get records(): RecordsEvidence {
    return this.see(this.evidence.records, "the DNS records") ?? { lookups: [], taken: [] };
  }

  failedGate(id: string): CheckResult | undefined {
    const { gates } = this.evidence;
    return isFailure(gates) ? undefined : gates?.find((gate) => gate.id === id && gate.status === "fail");
  }

  /** For quoting what a node said. */
  nodeIfSeen(name: string): NodeScene | undefined {
    return new Scene(this.evidence).nodes.find((node) => node.name === name);
  }

  see<T>(part: T | Failure | undefined, what: string, node?: string): T | undefined {
    if (!isFailure(part)) return part;
    this.blindSpots.push({ node, what, why: part.error });
    return undefined;
  }
}

export class NodeScene {
  readonly name: string;

  constructor(
    private readonly scene: Scene,
    readonly plan: NodePlan,
    readonly found: NodeEvidence,
  ) {
    this.name = plan.name;
  }

  said(question: string): string | undefined {
    return this.scene.see(this.found.said[question], `\`${question}\``, this.name);
  }

  lines(question: string): string[] {
    return read.lines(this.said(question));
  }

  /** The last lines of an answer that match, to back a finding that stands without them. */
  quote(question: string, pattern: RegExp, most = 2): string[] {
    const answer = this.found.said[question];
    const matching = read.lines(isFailure(answer) ? "" : answer).filter((line) => pattern.test(line.slice(0, 2000)));
    return matching.slice(-most).map((line) => `${this.name}: ${line.trim()}`);
  }

  get addresses(): read.Address[] {
    return this.lines("addresses").flatMap(read.address);
  }

  get links(): read.Link[] {
    return this.lines("links").flatMap(read.link);
  }

  get routes(): read.Route[] {
    return this.lines("routes").flatMap(read.route);
  }

  get certificates(): Exclude<NodeEvidence["certificates"], Failure> {
    return this.scene.see(this.found.certificates, "its certificates", this.name);
  }

  /** The services that it should run, each with its state if it exists. Empty if Docker does not say. */
  get services(): (Service & Partial<read.ServiceState>)[] {
    if (this.said("services") === undefined) return [];
    const states = this.lines("services").flatMap(read.serviceState);
    const planned = this.scene.lab.services[this.name] ?? [];
    return planned.map((service) => ({ ...service, ...states.find(({ name }) => name === service.name) }));
  }

  /** Whether it carries the mark of our own install. */
  get isOurs(): boolean {
    return this.scene.lab.owner !== undefined && this.found.said.owner === this.scene.lab.owner;
  }

  /** A field of `docker info`. */
  docker(field: string): string | undefined {
    return this.lines("docker")
      .find((line) => line.startsWith(`${field}=`))
      ?.slice(field.length + 1);
  }

  /** By its own clock, in milliseconds. */
  get now(): number {
    return Date.parse(this.scene.evidence.takenAt) + this.found.clock.ahead * 1000;
  }
}
