import { uniq } from "es-toolkit";
import type { CauseReport } from "../../contracts/cause.js";
import type { CheckResult } from "../../contracts/check.js";
import { messageOf } from "../../contracts/error.js";
import type { Evidence } from "../evidence/evidence.js";
import { isFailure } from "../observation.js";
import { isTurnedOff } from "../runner.js";
import { excerpt, listOf } from "../verdicts.js";
import { type Area, AREAS, type Cause, type Sign } from "./cause.js";
import { CAUSES, unknown } from "./causes/index.js";
import { type Finding, fixOf, merge, rank, summaryOf } from "./rank.js";
import { type BlindSpot, Scene } from "./scene.js";

export interface Diagnosis {
  /** Nothing is at fault, and everything was seen. There may be warnings. */
  ok: boolean;
  /** One for each area that was looked at, then the gates. */
  checks: CheckResult[];
  /** The root cause first. */
  causes: CauseReport[];
}

interface Search {
  cause: Cause;
  findings: Finding[];
  blindSpots: BlindSpot[];
}

// `destroy` wipes the nodes that an install was let onto.
const NEVER_SKIPPED = ["leftovers.cluster", "certificates.stale-ca"];

/** Pure, so a bundle is judged exactly as a live lab is. */
export function judge(evidence: Evidence): Diagnosis {
  const { distro, unfinished = [] } = evidence.lab;
  const possible = CAUSES.filter(({ id, distros }) => (distros?.includes(distro) ?? true) && !unfinished.includes(id));
  const areas = (AREAS[evidence.purpose] as readonly Area[]).filter((area) =>
    possible.some((cause) => cause.area === area),
  );
  const searches = possible.filter(({ area }) => areas.includes(area)).map((cause) => search(cause, evidence));
  const faults = searches.flatMap(({ findings }) => findings).filter(({ warning }) => !warning);
  const gates = isFailure(evidence.gates) ? [] : (evidence.gates ?? []);
  const { causes, unexplained } = rank(
    faults,
    gates.filter(({ status }) => status === "fail"),
  );

  const blindSpots = searches.flatMap((done) => done.blindSpots);
  if (isFailure(evidence.gates)) blindSpots.push({ what: "the gates", why: evidence.gates.error });
  if (unexplained.length > 0 || (causes.length === 0 && blindSpots.length > 0)) {
    causes.push(admitIgnorance(unexplained, blindSpots));
  }
  const checks = areas.map((area) => {
    const inArea = searches.filter(({ cause }) => cause.area === area);
    return checkOf(`${evidence.purpose === "doctor" ? "doctor" : "preflight"}.${area}`, inArea, faults.length > 0);
  });
  return { ok: causes.length === 0, checks: [...checks, ...gates], causes };
}

function search(cause: Cause, evidence: Evidence): Search {
  const scene = new Scene(evidence);
  const isBefore = evidence.purpose !== "doctor";
  const isSkipped = isBefore && isTurnedOff(cause.id, evidence.lab.skip) && !NEVER_SKIPPED.includes(cause.id);
  const needsBaseline = isBefore && !evidence.lab.prepared && cause.baselineMends;
  const soften = (sign: Sign): Sign => {
    if (!needsBaseline) return isSkipped ? { ...sign, warning: true } : sign;
    return { ...sign, warning: true, fix: `\`labwright up\` sets this right. By hand: ${sign.fix}` };
  };
  try {
    const findings = merge(cause, cause.find(scene).map(soften));
    return { cause, findings, blindSpots: isSkipped || needsBaseline ? [] : scene.blindSpots };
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
  const told = (status: "fail" | "warn", shown: Finding[]): CheckResult => ({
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
    return { id, status: faultIsKnown ? "blocked" : "fail", nodes: [], summary };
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
      ...uniq(failedGates.flatMap(({ fix }) => fix ?? [])),
      "`labwright bundle` saves all the evidence, to ask someone.",
    ].join("\n"),
    consequences: [],
  };
}

function describe({ node, what, why }: BlindSpot): string {
  return `${what}${node ? ` (${node})` : ""}: ${excerpt(why)}`;
}
