import { uniq } from "es-toolkit";
import type { CauseReport } from "../contracts/cause.js";
import type { CheckResult } from "../contracts/check.js";
import { messageOf } from "../contracts/error.js";
import { excerpt, listOf } from "../contracts/phrases.js";
import { isTurnedOff } from "../gates/runner.js";
import { isFailure } from "../kubernetes/observation.js";
import { AREAS, type Area, type Cause, type Finding, type Traits } from "./cause.js";
import { CAUSES, unknown } from "./causes/index.js";
import type { Evidence } from "./evidence/evidence.js";
import { readEvidence, type BlindSpot } from "./evidence/seen.js";
import type { WorkloadProblem } from "./inspection/inspection.js";
import { fixOf, merge, rank, summaryOf, type CauseFinding } from "./rank.js";
import { rulesFor, type Rules } from "./rules.js";
import { withInspection, type Change } from "./tracing/index.js";

export interface Diagnosis {
  /** Nothing is at fault, and everything was seen. There may be warnings. */
  ok: boolean;
  /** One for each area that was looked at, then the gates. */
  checks: CheckResult[];
  /** The root cause first. */
  causes: CauseReport[];
  /** These three are absent without an inspection. What has changed since the lab was healthy, the nearest to a fault first. */
  changes?: Change[];
  /** Where a node that has no record is unlike its peers. */
  differences?: Change[];
  workloads?: WorkloadProblem[];
}

interface Search {
  cause: Cause;
  findings: CauseFinding[];
  blindSpots: BlindSpot[];
}

// `destroy` wipes the nodes that an install was let onto.
const NEVER_SKIPPED = ["leftovers.cluster", "certificates.stale-ca"];

// Prepared nodes are the student's to install on, so only what any machine can suffer from is a fault.
const WITHOUT_CLUSTER = [
  ...["workstation", "node.unreachable", "node.still-starting", "node.starved", "node.slow", "clock"],
  ...["identity.foreign-address", "identity.duplicate-machine", "identity.duplicate-hostname", "names.wrong-address"],
  ...[
    "disk.read-only",
    "disk.full",
    "kernel.cgroups",
    "kernel.swap",
    "kernel.forwarding-off",
    "kernel.bridge-filter-off",
  ],
  ...["docker", "ssh.forwarding", "network.port-blocked", "network.mtu", "network.source-nat"],
];

export async function diagnosisOf(evidence: Evidence): Promise<Diagnosis> {
  return judge(evidence, await rulesFor(evidence.lab.distro));
}

/** Pure, so a bundle is judged exactly as a live lab is. */
export function judge(evidence: Evidence, rules: Rules): Diagnosis {
  const possible = rules.causes.filter((cause) => canHave(evidence, cause));
  const areas = (AREAS[evidence.purpose] as readonly Area[]).filter((area) =>
    possible.some((cause) => cause.area === area),
  );
  const searches = possible.filter(({ area }) => areas.includes(area)).map((cause) => search(cause, evidence, rules));
  const faults = searches.flatMap(({ findings }) => findings).filter(({ warning }) => !warning);
  const gates = isFailure(evidence.gates) ? [] : (evidence.gates ?? []);
  const { causes, unexplained } = rank(
    faults,
    gates.filter(({ status }) => status === "fail"),
    ["cluster.unfinished", ...(rules.alwaysFollow ?? [])],
  );

  const blindSpots = searches.flatMap((done) => (mustSee(done.cause) ? done.blindSpots : []));
  if (isFailure(evidence.gates)) blindSpots.push({ what: "the gates", why: evidence.gates.error });
  if (unexplained.length > 0 || (causes.length === 0 && blindSpots.length > 0)) {
    causes.push(admitIgnorance(unexplained, blindSpots));
  }
  const checks = areas.map((area) => {
    const inArea = searches.filter(({ cause }) => cause.area === area);
    return checkOf(`${evidence.purpose === "doctor" ? "doctor" : "preflight"}.${area}`, inArea, faults.length > 0);
  });
  const diagnosis = { ok: causes.length === 0, checks: [...checks, ...gates], causes };
  return evidence.inspection ? withInspection(diagnosis, unexplained, evidence.inspection) : diagnosis;
}

/** Whether it says only that something is slow, or could not be seen. */
export function namesNoFault({ id }: Pick<CauseReport, "id">): boolean {
  return id === unknown.id || CAUSES.some((cause) => cause.id === id && cause.isSlowness);
}

function canHave({ lab, purpose, gates }: Evidence, { id, fromGate }: Cause): boolean {
  const { version, unfinished = [] } = lab;
  // The baseline would change that cluster's nodes, whatever comes after it.
  if (purpose === "admission" && NEVER_SKIPPED.includes(id)) return true;
  if (version !== undefined) return !unfinished.includes(id);
  return fromGate ? Array.isArray(gates) && gates.length > 0 : isTurnedOff(id, WITHOUT_CLUSTER);
}

/** For the others, a blind spot is a warning. */
function mustSee({ isEarlyNotice, isSlowness }: Cause): boolean {
  return !isEarlyNotice && !isSlowness;
}

function search(cause: Cause, evidence: Evidence, traits: Traits): Search {
  const isBefore = evidence.purpose !== "doctor";
  const isSkipped = isBefore && isTurnedOff(cause.id, evidence.lab.skip) && !NEVER_SKIPPED.includes(cause.id);
  const needsBaseline = isBefore && !evidence.lab.prepared && cause.fixedByBaseline;
  const soften = (finding: Finding): Finding => {
    if (!needsBaseline)
      return isSkipped || cause.onlyWarns || (isBefore && cause.isSlowness) ? { ...finding, warning: true } : finding;
    return { ...finding, warning: true, fix: `\`labwright up\` sets this right. By hand: ${finding.fix}` };
  };
  try {
    const { found, blindSpots } = readEvidence(evidence, (seen) => cause.find?.(seen, traits) ?? []);
    return {
      cause,
      findings: merge(cause, found.map(soften)),
      blindSpots: isSkipped || needsBaseline ? [] : blindSpots,
    };
  } catch (error) {
    // A bundle can hold anything.
    return { cause, findings: [], blindSpots: [{ what: `the evidence for ${cause.id}`, why: messageOf(error) }] };
  }
}

/** What could not be seen is never a pass. Where a fault is known, it is likely to be why. */
function checkOf(id: string, searches: Search[], faultIsKnown: boolean): CheckResult {
  const findings = searches.flatMap((done) => done.findings);
  const faults = findings.filter(({ warning }) => !warning);
  const blindSpots = searches.flatMap((done) => done.blindSpots);
  const told = (status: "fail" | "warn", shown: CauseFinding[]): CheckResult => ({
    id,
    status,
    nodes: uniq(shown.flatMap(({ nodes }) => nodes)),
    summary: listOf(
      shown.map((finding) => `${summaryOf(finding)} [${finding.cause.id}]`),
      "; ",
    ),
    fix: uniq(shown.map(fixOf)).join("\n"),
  });
  if (faults.length > 0) return told("fail", faults);
  if (blindSpots.length > 0) {
    const summary = `Could not see ${listOf(uniq(blindSpots.map(describe)), "; ")}`;
    const matters = searches.some((done) => done.blindSpots.length > 0 && mustSee(done.cause));
    if (matters || faultIsKnown) return { id, status: faultIsKnown ? "blocked" : "fail", nodes: [], summary };
    return { id, status: "warn", nodes: [], summary, fix: "A slow line or node does this, and it is no fault." };
  }
  return findings.length > 0 ? told("warn", findings) : { id, status: "pass", nodes: [], summary: "Nothing wrong" };
}

function admitIgnorance(failedGates: CheckResult[], blindSpots: BlindSpot[]): CauseReport {
  const failed = failedGates.map(({ id }) => id);
  return {
    id: unknown.id,
    nodes: uniq([
      ...failedGates.flatMap(({ nodes }) => nodes),
      ...(failed.length ? [] : blindSpots.flatMap(({ node }) => node ?? [])),
    ]),
    summary: failed.length
      ? `No known cause explains the failure of ${listOf(failed)}`
      : "Nothing wrong was found, but not everything could be seen",
    evidence: [
      ...failedGates.map(({ id, summary }) => `${id}: ${summary}`),
      ...uniq(blindSpots.map((spot) => `Could not see ${describe(spot)}`)),
    ],
    fix: [
      // A gate that saw nothing has only a guess.
      ...uniq(failedGates.flatMap(({ fix, unseen }) => (unseen ? [] : (fix ?? [])))),
      ...(failed.length ? [] : ["On slow machines, `LABWRIGHT_PATIENCE=3` makes Labwright wait three times as long."]),
      "`labwright bundle` saves all the evidence, to ask someone.",
    ].join("\n"),
    consequences: [],
  };
}

function describe({ node, what, why }: BlindSpot): string {
  return `${what}${node ? ` (${node})` : ""}: ${excerpt(why)}`;
}
