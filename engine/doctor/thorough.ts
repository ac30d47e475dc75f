// Adds an inspection to the evidence. Its survey runs beside the gates, and may make it needless to wait for them.
import type { CheckResult } from "../contracts/check.js";
import { apiServers, KubernetesApi } from "../kubernetes/api.js";
import { attempt, isFailure } from "../kubernetes/observation.js";
import type { Lab } from "../lab/lab.js";
import type { Evidence } from "./evidence/evidence.js";
import type { Inquiry } from "./evidence/gather.js";
import { scrub } from "./evidence/scrub.js";
import { conclude, survey } from "./inspection/index.js";
import { diagnosisOf, namesNoFault } from "./judge.js";
import { isBeyondDoubt } from "./tracing/certainty.js";

/** A gate's latest. */
export interface Try {
  result: CheckResult;
  isFinal: boolean;
}

/** Returns the whole evidence, if the gates so far are enough to name the cause. */
export type Shortcut = (evidence: Evidence, tries: Try[]) => Promise<Evidence | undefined>;

export async function inspected(
  lab: Lab,
  inquiry: Inquiry,
  gather: (shortcut: Shortcut) => Promise<Evidence>,
  signal: AbortSignal,
): Promise<Evidence> {
  const { reached, layout, lab: outline } = inquiry;
  const { fleet } = reached;
  let api: KubernetesApi | undefined;
  const surveying = attempt(inquiry.credentials()).then((credentials) => {
    api = isFailure(credentials) ? undefined : new KubernetesApi(apiServers(fleet, credentials));
    return attempt(survey(lab, outline, { fleet, layout, api }, signal));
  });

  async function inspect(evidence: Evidence): Promise<Evidence> {
    const found = await surveying;
    if (isFailure(found)) return { ...evidence, inspection: scrub(found) };
    const { ok, causes } = await diagnosisOf(evidence);
    const failingNodes = ok ? undefined : causes.flatMap(({ nodes }) => nodes);
    const inspection = await attempt(conclude(found, { fleet, layout, api, evidence, failingNodes }, signal));
    return { ...evidence, inspection };
  }

  const shortcut: Shortcut = async (evidence, tries) => {
    const found = await surveying;
    const gates = scrub(tries.map(({ result }) => result));
    if (isFailure(found) || found.differences.length === 0 || !gates.some(({ status }) => status === "fail"))
      return undefined;
    return withoutOpenGates(await inspect({ ...evidence, gates }), tries);
  };

  try {
    const evidence = await gather(shortcut);
    const whole = evidence.inspection ? evidence : await inspect(evidence);
    signal.throwIfAborted();
    return whole;
  } finally {
    await surveying;
    api?.close();
  }
}

/** Undefined unless the first cause stands, however the gates that are still being tried would end. */
export async function withoutOpenGates(evidence: Evidence, tries: Try[]): Promise<Evidence | undefined> {
  const { inspection } = evidence;
  const final = tries.flatMap(({ result, isFinal }) => (isFinal ? result.id : []));
  const keeping = (ids: string[]): Evidence => ({
    ...evidence,
    gates: scrub(tries.flatMap(({ result }) => (ids.includes(result.id) ? result : []))),
  });
  const [settled] = (await diagnosisOf(keeping(final))).causes;
  if (settled && !namesNoFault(settled) && settled.consequences.length > 0) return keeping(final);
  const [first] = (await diagnosisOf(evidence)).causes;
  if (!first || !inspection || isFailure(inspection) || !isBeyondDoubt(first, inspection)) return undefined;
  return keeping([...final, ...first.consequences.map(({ id }) => id)]);
}
