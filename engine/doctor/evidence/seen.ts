import type { CheckResult } from "../../contracts/check.js";
import type { Service } from "../../contracts/node-layout.js";
import type { NodePlan } from "../../contracts/plan.js";
import type { EtcdView } from "../../kubernetes/etcd.js";
import { type Failure, isFailure, isRefusal, isUnseen, type Refusal, unseen } from "../../kubernetes/observation.js";
import {
  type ClusterEvidence,
  type Evidence,
  examinedNodes,
  type LabOutline,
  type MeshEvidence,
  type NodeEvidence,
} from "./evidence.js";
import * as read from "./readings.js";

export interface BlindSpot {
  /** Absent for what belongs to no one node. */
  node?: string;
  what: string;
  why: string;
}

/** Ends a reading that has come upon a gap, either in what all share or in that part of a node. */
class NotSeen extends Error {
  constructor(readonly part?: { what: string; gapIn(node: NodeEvidence): Gap | undefined }) {
    super();
  }
}

/** Without a reason, it was not asked for, since it does not apply. */
interface Gap {
  why?: string;
}

/**
 * The only way to the evidence. What was not seen has no value here, so none can be mistaken for a no: asking for it
 * ends the reading, which starts again without the nodes that lack it. If it is no one node's, nothing is found.
 */
export function readEvidence<T>(
  evidence: Evidence,
  find: (seen: SeenEvidence) => T[],
): { found: T[]; blindSpots: BlindSpot[] } {
  const leftOut = new Set<string>();
  const gaps: BlindSpot[] = [];
  for (;;) {
    const blindSpots = [...gaps];
    try {
      return { found: find(new SeenEvidence(evidence, leftOut, blindSpots)), blindSpots };
    } catch (error) {
      if (!(error instanceof NotSeen)) throw error;
      if (!error.part) return { found: [], blindSpots };
      for (const [node, found] of Object.entries(evidence.nodes)) {
        const gap = !found || isFailure(found) || leftOut.has(node) ? undefined : error.part.gapIn(found);
        if (gap) leftOut.add(node);
        if (gap?.why !== undefined) gaps.push({ node, what: error.part.what, why: gap.why });
      }
    }
  }
}

export type { SeenEvidence, SeenNode };

class SeenEvidence {
  readonly lab: LabOutline;
  readonly purpose: Evidence["purpose"];
  /** Absent from older bundles. */
  readonly workstation: Evidence["workstation"];

  constructor(
    private readonly evidence: Evidence,
    private readonly leftOut: Set<string>,
    private readonly blindSpots: BlindSpot[],
  ) {
    ({ lab: this.lab, purpose: this.purpose, workstation: this.workstation } = evidence);
  }

  /** Those that answered. */
  get nodes(): SeenNode[] {
    return examinedNodes(this.lab).flatMap((plan) => {
      const found = this.evidence.nodes[plan.name] ?? unseen("nothing is recorded");
      if (isFailure(found)) this.blindSpots.push({ node: plan.name, what: "the node", why: found.error });
      return this.seenNode(plan) ?? [];
    });
  }

  /** Those that were seen not to let us in. */
  get lostNodes(): ({ name: string } & Refusal)[] {
    return examinedNodes(this.lab).flatMap(({ name }) => {
      const found = this.evidence.nodes[name];
      return isRefusal(found) ? [{ name, ...found }] : [];
    });
  }

  /** Has only the probes that came to a result. */
  get mesh(): Omit<MeshEvidence, "unseen"> {
    const mesh = this.see(this.evidence.mesh, "the ports");
    for (const [node, why] of Object.entries(mesh.unseen)) this.blindSpots.push({ node, what: "its ports", why });
    return mesh;
  }

  /** Where members should run, whether they were seen or not. */
  get etcdNodes(): { node: string; address: string }[] {
    return this.see(this.evidence.etcd, "etcd").map(({ node, address }) => ({ node, address }));
  }

  /** The members that answered, or were seen not to. */
  get etcd(): { node: string; address: string; view: EtcdView | Refusal }[] {
    return this.see(this.evidence.etcd, "etcd").flatMap(({ node, address, view }) => {
      if (!isUnseen(view)) return [{ node, address, view }];
      this.blindSpots.push({ node, what: "its etcd member", why: view.error });
      return [];
    });
  }

  get cluster(): ClusterEvidence {
    return this.see(this.evidence.cluster, "the Kubernetes API");
  }

  /** For a finding that stands without it. */
  get clusterIfSeen(): ClusterEvidence | undefined {
    return isFailure(this.evidence.cluster) ? undefined : this.evidence.cluster;
  }

  /** A part that a distro has added. */
  part<Key extends keyof Evidence>(key: Key, what: string): Exclude<Evidence[Key], Failure | undefined> {
    return this.see(this.evidence[key] as Exclude<Evidence[Key], Failure | undefined>, what);
  }

  /** For leaving out what was not seen of a list. */
  wasSeen(part: unknown, what: string): boolean {
    if (isUnseen(part)) this.blindSpots.push({ what, why: part.error });
    return !isUnseen(part);
  }

  /** One that failed on what it saw. */
  failedGate(id: string): CheckResult | undefined {
    const { gates } = this.evidence;
    return isFailure(gates)
      ? undefined
      : gates?.find((gate) => gate.id === id && gate.status === "fail" && !gate.unseen);
  }

  /** For quoting what a node said. */
  nodeIfSeen(name: string): SeenNode | undefined {
    const plan = this.lab.nodes.find((node) => node.name === name);
    return plan && this.seenNode(plan);
  }

  see<T>(part: T | Failure | undefined, what: string): T {
    if (isFailure(part)) this.blindSpots.push({ what, why: part.error });
    if (isFailure(part) || part === undefined) throw new NotSeen();
    return part;
  }

  private seenNode(plan: NodePlan): SeenNode | undefined {
    const found = this.evidence.nodes[plan.name];
    if (!found || isFailure(found) || this.leftOut.has(plan.name)) return undefined;
    return new SeenNode(this.evidence, plan, found);
  }
}

type Part<T> = (node: NodeEvidence) => T | Failure | undefined;

class SeenNode {
  readonly name: string;
  readonly user: string;
  readonly clock: NodeEvidence["clock"];
  readonly answerSeconds: number;
  readonly slow: Record<string, number>;

  constructor(
    private readonly evidence: Evidence,
    readonly plan: NodePlan,
    private readonly found: NodeEvidence,
  ) {
    this.name = plan.name;
    ({ user: this.user, clock: this.clock, answerSeconds: this.answerSeconds = 0, slow: this.slow = {} } = found);
  }

  /** A part of the node's evidence that has a value. */
  see<T>(what: string, pick: Part<T>): T {
    const part = pick(this.found);
    if (part !== undefined && !isFailure(part)) return part;
    const gapIn = (node: NodeEvidence): Gap | undefined => {
      const other = pick(node);
      return other === undefined ? {} : isFailure(other) ? { why: other.error } : undefined;
    };
    throw new NotSeen({ what, gapIn });
  }

  /** Why that part was refused, if it was. */
  refusal(what: string, pick: Part<unknown>): string | undefined {
    return this.see(what, (node) => {
      const part = pick(node);
      return isUnseen(part) ? part : { why: isRefusal(part) ? part.error : undefined };
    }).why;
  }

  wasAsked(question: string): boolean {
    return this.found.said[question] !== undefined;
  }

  said(question: string): string {
    return this.see(`\`${question}\``, ({ said }) => said[question]);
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

  get certificates(): Exclude<NodeEvidence["certificates"], Failure | undefined> {
    return this.see("its certificates", ({ certificates }) => certificates);
  }

  /** The services that it should run, each with its state if it exists. */
  get services(): (Service & Partial<read.ServiceState>)[] {
    const states = this.lines("services").flatMap(read.serviceState);
    const planned = this.evidence.lab.services[this.name] ?? [];
    return planned.map((service) => ({ ...service, ...states.find(({ name }) => name === service.name) }));
  }

  /** Whether it carries the mark of our own install. */
  get isOurs(): boolean {
    return this.evidence.lab.owner !== undefined && this.said("owner") === this.evidence.lab.owner;
  }

  /** Whether any cluster has come to it. */
  get holdsCluster(): boolean {
    return this.certificates.ca !== undefined || this.isOurs;
  }

  /** Why Docker does not answer, if it was seen not to. */
  get dockerRefusal(): string | undefined {
    return this.refusal("`docker`", ({ said }) => said.docker);
  }

  /** A field of `docker info`. */
  docker(field: string): string | undefined {
    return this.lines("docker")
      .find((line) => line.startsWith(`${field}=`))
      ?.slice(field.length + 1);
  }

  /** By its own clock, in milliseconds. */
  get now(): number {
    return Date.parse(this.evidence.takenAt) + this.clock.ahead * 1000;
  }
}
