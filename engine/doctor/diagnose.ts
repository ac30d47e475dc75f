import { setTimeout as sleep } from "node:timers/promises";
import { once } from "es-toolkit";
import { loadDistro } from "../catalogue.js";
import type { CheckResult } from "../contracts/check.js";
import { messageOf } from "../contracts/error.js";
import { quietly, runTask, type Context } from "../contracts/events.js";
import type { NodeLayout } from "../contracts/node-layout.js";
import { nodesIn } from "../contracts/plan.js";
import { checkFleet } from "../gates/check-lab.js";
import { runReadingGates } from "../gates/run.js";
import { readCredentials } from "../kubernetes/credential-files.js";
import type { Credentials } from "../kubernetes/http.js";
import { readKubeconfig } from "../kubernetes/kubeconfig.js";
import { attempt } from "../kubernetes/observation.js";
import { withFleet } from "../lab/fleet.js";
import type { Fleet, Lab } from "../lab/lab.js";
import { isStarved } from "./causes/slowness.js";
import { bareLayout } from "./evidence/bare-layout.js";
import { examinedNodes, type Evidence } from "./evidence/evidence.js";
import { gatherEvidence, type Inquiry } from "./evidence/gather.js";
import { outlineOf } from "./evidence/outline.js";
import { reachFleet, type Reached } from "./evidence/reach.js";
import { scrub } from "./evidence/scrub.js";
import { diagnosisOf, type Diagnosis } from "./judge.js";
import { inspected, type Shortcut, type Try } from "./thorough.js";

export interface Examination {
  purpose: Evidence["purpose"];
  /** For the doctor: results that are at hand, or how long to run the gates. Without it, they are left out. */
  gates?: CheckResult[] | "until-explained" | "to-the-end";
  /** Also compares the lab with its record and its peers, follows the errors, and looks at users' workloads. */
  thorough?: boolean;
}

// A gate that fails takes up to a minute to be sure of it, and adds little to a cause that is known.
const GRACE_MS = 1000;
const LOOK_AGAIN_MS = 4000;

export function diagnose(lab: Lab, gates: Examination["gates"], context: Context): Promise<Diagnosis> {
  return runTask(context, { phase: "diagnosis", title: "Look for the cause" }, async (context) =>
    diagnosisOf(await examine(lab, { purpose: "doctor", gates, thorough: true }, context)),
  );
}

/** Changes nothing that outlasts it. */
export async function examine(lab: Lab, examination: Examination, context: Context): Promise<Evidence> {
  const { plan } = lab;
  const distro = plan.cluster.version === undefined ? undefined : await loadDistro(plan.cluster.kind);
  const layout = distro?.connect.layout ?? bareLayout(plan);
  const known = { purpose: examination.purpose, distro, layout, lab: await outlineOf(lab, layout) };
  return withFleet(lab, async (whole) => {
    const look = (reached: Reached): Promise<Evidence> => {
      const credentials = once(() => credentialsFor(lab, reached.fleet, layout, context.signal));
      const inquiry = { ...known, reached, credentials };
      const gather = (shortcut?: Shortcut): Promise<Evidence> =>
        withGates(lab, inquiry, { gates: examination.gates, shortcut }, context);
      // A starved machine would only add to its load. Beside a lost node the API stalls, and the cause is known.
      const isThorough = examination.thorough && distro && !isStarved(reached.workstation) && !reached.hasLostNode;
      return isThorough ? inspected(lab, inquiry, gather, context.signal) : gather();
    };
    const reach = (earlier?: Reached): Promise<Reached> =>
      reachFleet(whole, examinedNodes(known.lab), context.signal, earlier);
    const reached = await reach();
    const evidence = await look(reached);
    return (await reached.answersLate) ? look(await reach(reached)) : evidence;
  });
}

async function withGates(
  lab: Lab,
  inquiry: Inquiry,
  { gates, shortcut }: Pick<Examination, "gates"> & { shortcut?: Shortcut },
  context: Context,
): Promise<Evidence> {
  const [{ signal }, { reached }] = [context, inquiry];
  const gathering = gatherEvidence(inquiry, signal);
  if (typeof gates !== "string") return { ...(await gathering), gates: scrub(gates) };
  // The lost node fails the first gates, which blocks all that could tell more. A starved machine would only add to its load.
  if (gates === "until-explained" && (reached.hasLostNode || isStarved(reached.workstation))) return gathering;

  const enough = new AbortController();
  const quiet = quietly(context, AbortSignal.any([signal, enough.signal]));
  const tries = new Map<string, Try>();
  const onTry = (result: CheckResult, isFinal: boolean): void => void tries.set(result.id, { result, isFinal });
  const running = attempt(
    lab.kubeconfig === undefined && inquiry.distro
      ? inquiry.credentials().then((credentials) => runReadingGates(reached.fleet, credentials, quiet))
      : checkFleet(reached.fleet, lab, { wait: { seconds: 0 }, onTry }, quiet),
  );
  let timer: NodeJS.Timeout | undefined;
  // Even after an interruption, the gates need the connections to take their probe away.
  const evidence = await gathering.catch((error: unknown) => running.then(() => Promise.reject(error as Error)));
  // Beside a slow command, a gate may yet show a fault.
  const isExplained = (await diagnosisOf(evidence)).causes.some(({ id }) => id !== "unknown" && id !== "node.slow");
  if (isExplained && gates === "until-explained") timer = setTimeout(() => enough.abort(), GRACE_MS);
  const goesOn = (): Promise<boolean> =>
    Promise.race([running.then(() => false), sleep(LOOK_AGAIN_MS, true, { ref: false })]);
  let traced: Evidence | undefined;
  while (shortcut && gates === "until-explained" && !traced && (await goesOn()))
    traced = await shortcut(evidence, [...tries.values()]);
  if (traced) enough.abort();
  const results = await running.finally(() => clearTimeout(timer));
  signal.throwIfAborted();
  return (
    traced ?? { ...evidence, gates: enough.signal.aborted && !Array.isArray(results) ? undefined : scrub(results) }
  );
}

async function credentialsFor(lab: Lab, fleet: Fleet, layout: NodeLayout, signal: AbortSignal): Promise<Credentials> {
  const { reader } = layout;
  const kubeconfig = lab.kubeconfig ?? (lab.identity && layout.kubeconfigIn?.(lab.identity));
  if (kubeconfig) return readKubeconfig(kubeconfig).credentials;
  if (!reader) throw new Error("there are no credentials for it");
  const masters = nodesIn(fleet.plan, "controlplane");
  return Promise.any(masters.map(({ name }) => readCredentials(fleet.hosts.get(name), reader, signal))).catch(
    (all: AggregateError) => {
      throw new Error(`no control-plane node has credentials for it (${messageOf(all.errors[0])})`);
    },
  );
}
