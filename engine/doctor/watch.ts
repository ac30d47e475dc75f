import { delay } from "es-toolkit/promise";
import { KnownCause } from "../contracts/cause.js";
import type { CheckResult } from "../contracts/check.js";
import { isTransient, LabError } from "../contracts/error.js";
import { type Context, warn } from "../contracts/events.js";
import { stretch } from "../host/pace.js";
import type { Lab } from "../lab/lab.js";
import { diagnose, examine } from "./diagnose.js";
import { failWith } from "./failure.js";
import { type Diagnosis, diagnosisOf, namesNoFault } from "./judge.js";
import { rulesFor } from "./rules.js";

type Stage = "install" | "gates";

const STAGES = {
  install: { category: "install", patienceSeconds: 15, noun: "The install" },
  gates: { category: "gate", patienceSeconds: 3, noun: "The wait for the gates" },
} as const;
// A look takes CPU time from the nodes, so a slow start is looked at less and less often.
const PATIENCE = { growth: 2, longestSeconds: 60 };
// Beside an install of half an hour, looks cost little. Two of them and this pause stay within 30 s.
const SLOW_INSTALL_PATIENCE_SECONDS = 8;
const REMEMBERED_EVENTS = 10_000;
const INSTALL_TRIES = 3;
const UNFINISHED = ["cluster.not-installed", "cluster.unfinished"];

/**
 * Runs a stage of `up` under the doctor's eye. When it reports nothing new for a while, the doctor looks, and ends it
 * on a cause that waiting cannot cure. When it fails by itself, the doctor adds the cause to the error. Installers have
 * deadlines of their own, so an install that fails beside nothing but slowness is run again.
 */
export async function watched<T>(
  stage: Stage,
  lab: Lab,
  context: Context,
  work: (context: Context) => Promise<T>,
  triesLeft = stage === "install" ? INSTALL_TRIES : 1,
): Promise<T> {
  const [stopWork, stopWatch] = [new AbortController(), new AbortController()];
  const heard = new Set<string>();
  const news = { at: performance.now() };
  let gates: CheckResult[] | undefined;
  const listening: Context = {
    signal: AbortSignal.any([context.signal, stopWork.signal]),
    emit(event) {
      // A retry differs from the try before only in its numbers.
      const gist = JSON.stringify(event).replace(/\d+/g, "");
      if (!heard.has(gist)) news.at = performance.now();
      if (heard.size >= REMEMBERED_EVENTS) heard.clear();
      heard.add(gist);
      if (event.type === "checks") gates = event.results;
      context.emit(event);
    },
  };

  let hopeless: Diagnosis | undefined;
  const watching = awaitHopeless(stage, lab, news, AbortSignal.any([context.signal, stopWatch.signal])).then(
    (diagnosis) => {
      hopeless = diagnosis;
      stopWork.abort();
    },
    // It was stopped, or could not look. Either way the work goes on.
    () => {},
  );
  const endWatch = (): Promise<void> => (stopWatch.abort(), watching);
  try {
    return await work(listening).finally(endWatch);
  } catch (error) {
    context.signal.throwIfAborted();
    const { category, noun } = STAGES[stage];
    if (hopeless) {
      const message = `${noun} was cut short, because waiting cannot help.`;
      throw failWith(hopeless, { category, code: `${category}.hopeless`, message }, context);
    }
    if (error instanceof KnownCause) {
      throw failWith(
        { ok: false, checks: [], causes: [error.report] },
        { ...error.fields, message: `${noun} cannot go on.` },
        context,
      );
    }
    // An install may run gates between its phases.
    if (!(error instanceof LabError) || ![category, "gate"].includes(error.fields.category)) throw error;
    const diagnosis = await diagnose(lab, gates, context);
    const slowness = onlySlowness(diagnosis, error);
    // A gate between the install's phases has had all its time.
    if (!slowness || triesLeft === 1 || error.fields.category !== "install")
      throw explained(error, lab, diagnosis, context);
    warn(context, `${error.message}\n${slowness}. The install is run again, and carries on.`);
    return watched(stage, lab, context, work, triesLeft - 1);
  }
}

/** What was late may have come up while the doctor looked, and then no slowness is left to see. */
function onlySlowness({ causes }: Diagnosis, error: LabError): string | undefined {
  const telling = causes.filter(({ id }) => ![...UNFINISHED, "unknown"].includes(id));
  if (!telling.every(namesNoFault)) return undefined;
  return (
    telling[0]?.summary ?? (isTransient(error) ? "The installer ran out of time, and nothing is wrong" : undefined)
  );
}

/** Where the doctor finds nothing, the error's own words stand as what was seen. */
function explained(error: LabError, lab: Lab, diagnosis: Diagnosis, context: Context): LabError {
  const { category, fix } = error.fields;
  const saysNothingNew = [...UNFINISHED, ...(category === "install" ? ["unknown"] : [])];
  const known = diagnosis.causes.filter(({ id }) => !saysNothingNew.includes(id));
  const unknown = {
    id: "unknown",
    nodes: lab.plan.nodes.map(({ name }) => name).filter((name) => error.fields.subject?.split(", ").includes(name)),
    summary: "No known cause explains this",
    evidence: [],
    fix,
    consequences: [],
  };
  return failWith({ ...diagnosis, causes: known.length > 0 ? known : [unknown] }, error.fields, context);
}

async function awaitHopeless(stage: Stage, lab: Lab, news: { at: number }, signal: AbortSignal): Promise<Diagnosis> {
  const look = async (): Promise<Diagnosis> =>
    diagnosisOf(await examine(lab, { purpose: "doctor" }, { signal, emit() {} }));
  const { slowInstall, causes } = await rulesFor(lab.plan.cluster.kind);
  const hopeless = slowInstall
    ? [...slowInstall.hopeless.install, ...slowInstall.hopeless[stage]]
    : causes.filter(({ hopelessIn }) => hopelessIn === "install" || hopelessIn === stage).map(({ id }) => id);
  const longest = slowInstall ? SLOW_INSTALL_PATIENCE_SECONDS : PATIENCE.longestSeconds;
  for (
    let seconds = Math.min(STAGES[stage].patienceSeconds, longest);
    ;
    seconds = Math.min(seconds * PATIENCE.growth, longest)
  ) {
    news.at = performance.now();
    while (performance.now() - news.at < seconds * 1000 * stretch()) await delay(250, { signal });
    const suspects = (await look()).causes.filter(({ id }) => hopeless.includes(id));
    if (suspects.length === 0) continue;
    // Once could be a packet lost, or a service in the middle of a restart.
    const again = await look();
    if (
      again.causes.some(({ id, nodes }) =>
        suspects.some((seen) => seen.id === id && seen.nodes.join() === nodes.join()),
      )
    )
      return again;
  }
}
