import { groupBy, sortBy, uniq } from "es-toolkit";
import { clusterNodes } from "../../contracts/plan.js";
import { attempt, isFailure } from "../../kubernetes/observation.js";
import type { Lab } from "../../lab/lab.js";
import type { Description } from "../description/description.js";
import { describeLab, type Subject } from "../description/index.js";
import { readRecord } from "../description/record.js";
import type { Evidence, LabOutline } from "../evidence/evidence.js";
import { scrub } from "../evidence/scrub.js";
import { findWorkloadProblems } from "../workloads/index.js";
import { deadBackends } from "./backends.js";
import { changesSince } from "./changes.js";
import { followErrors } from "./errors.js";
import type { Difference, Inspection } from "./inspection.js";
import { leadsIn } from "./leads.js";
import { bootHazards } from "./next-boot.js";
import { unlikePeers, wrongViews } from "./peers.js";

// An upgrade of the system's packages changes thousands of files.
const MOST_DIFFERENCES = 400;

export interface Survey extends Omit<Inspection, "errors"> {
  now: Description;
  record?: Description;
}

/** The part that needs no failure to start from, so it runs beside the gates. */
export async function survey(lab: Lab, outline: LabOutline, subject: Subject, signal: AbortSignal): Promise<Survey> {
  const { api } = subject;
  const [now, workloads] = await Promise.all([
    describeLab(subject, { withFlaws: true }, signal),
    api && attempt(findWorkloadProblems(api, lab.plan, signal)),
  ]);
  const backends = api && now.cluster ? await attempt(deadBackends(api, now.cluster, signal)) : [];
  const { record, warning } = readRecord(lab);
  const differences = [
    ...(isFailure(backends) ? [] : backends),
    ...bootHazards(now, outline.services, record),
    ...wrongViews(now),
    ...(record ? changesSince(record, now) : []),
    ...unlikePeers(now, clusterNodes(lab.plan), (node) => !record?.nodes[node]),
  ];
  return { now, record, recordedAt: record?.takenAt, warning, differences, workloads };
}

/** Without `failingNodes` nothing fails, and there is no error to follow. */
export async function conclude(
  { now, record, differences, ...found }: Survey,
  { evidence, failingNodes, ...subject }: Subject & { evidence: Evidence; failingNodes?: string[] },
  signal: AbortSignal,
): Promise<Inspection> {
  const errors = failingNodes ? await followErrors({ ...subject, evidence, now, failingNodes }, signal) : [];
  const all = merged([...leadsIn(errors, now, record), ...differences]);
  const telling = sortBy(all, [
    ({ how, name }) => Number(how === "new") + Number(name.startsWith("/usr/") && how === "changed"),
  ]);
  return scrub({ ...found, differences: telling.slice(0, MOST_DIFFERENCES), errors });
}

/** One for each difference, however many nodes have it. */
function merged(differences: Difference[]): Difference[] {
  return Object.values(groupBy(differences, ({ source, summary }) => `${source} ${summary}`)).map((alike) => ({
    ...alike[0]!,
    nodes: uniq(alike.flatMap(({ nodes }) => nodes)),
  }));
}
