import { once, pick } from "es-toolkit";
import { loadDistro } from "../catalogue.js";
import type { Credentials } from "../checks/clients/http.js";
import { readKubeconfig } from "../workstation/kubeconfig.js";
import { type Diagnosis, judge } from "../checks/diagnosis/judge.js";
import type { Evidence } from "../checks/evidence/evidence.js";
import { gatherEvidence, reachFleet } from "../checks/evidence/gather.js";
import { scrub } from "../checks/evidence/scrub.js";
import { runReadingGates } from "../checks/gates/index.js";
import { attempt } from "../checks/observation.js";
import type { CheckResult } from "../contracts/check.js";
import type { Distro, Fleet } from "../contracts/distro.js";
import { messageOf } from "../contracts/error.js";
import { type Context, runTask } from "../contracts/events.js";
import { nodesIn } from "../contracts/plan.js";
import { readCredentials } from "../host/credential-files.js";
import { checkFleet } from "./check-lab.js";
import { withFleet } from "./fleet.js";
import { outlineOf, type Patient } from "./patient.js";

export interface Examination {
  purpose: Evidence["purpose"];
  /** For the doctor: results that are at hand, or how long to run the gates. Without it, they are left out. */
  gates?: CheckResult[] | "until-explained" | "to-the-end";
}

// A gate that fails takes up to a minute to be sure of it, and adds little to a cause that is known.
const GRACE_MS = 1000;

export function diagnose(patient: Patient, gates: Examination["gates"], context: Context): Promise<Diagnosis> {
  return runTask(context, { phase: "diagnosis", title: "Look for the cause" }, async (context) =>
    patient.plan.cluster.version === undefined && Array.isArray(gates)
      ? judgeGates(patient, gates)
      : judge(await examine(patient, { purpose: "doctor", gates }, context)),
  );
}

/** A lab with no cluster has nothing to examine, and only the gates of Rancher's container. */
function judgeGates({ plan }: Patient, gates: CheckResult[]): Diagnosis {
  const lab = {
    ...pick(plan, ["name", "os", "network", "ports"]),
    target: plan.target.kind,
    distro: plan.cluster.kind,
  };
  const outline = { ...lab, nodes: [], prepared: true, installed: false, services: {}, skip: [] };
  const evidence: Evidence = {
    format: 1,
    purpose: "doctor",
    takenAt: new Date().toISOString(),
    lab: outline,
    nodes: {},
    gates,
  };
  return { ...judge(evidence), checks: gates };
}

/** Changes nothing that outlasts it. */
export async function examine(patient: Patient, { purpose, gates }: Examination, context: Context): Promise<Evidence> {
  const distro = await loadDistro(patient.plan.cluster.kind);
  const { signal } = context;
  return withFleet(patient, async (whole) => {
    const reached = await reachFleet(whole, signal);
    const credentials = once(() => credentialsFor(patient, reached.fleet, distro, signal));
    const gathering = gatherEvidence(
      { purpose, reached, distro, lab: outlineOf(patient, distro), credentials },
      signal,
    );
    if (typeof gates !== "string") return { ...(await gathering), gates: scrub(gates) };
    // The dead node fails the first gates, which blocks all that could tell more.
    if (reached.hasDeadNode && gates === "until-explained") return gathering;

    const enough = new AbortController();
    const quiet: Context = {
      signal: AbortSignal.any([signal, enough.signal]),
      emit: (event) => event.type === "warning" && context.emit(event),
    };
    const request = { fleet: reached.fleet, etcd: distro.etcd };
    const running = attempt(
      patient.kubeconfig === undefined
        ? credentials().then((credentials) => runReadingGates({ ...request, credentials }, quiet))
        : checkFleet(reached.fleet, patient, 0, quiet),
    );
    let timer: NodeJS.Timeout | undefined;
    // Even after an interruption, the gates need the connections to take their probe away.
    const evidence = await gathering.catch((error: unknown) => running.then(() => Promise.reject(error as Error)));
    const isExplained = judge(evidence).causes.some(({ id }) => id !== "unknown");
    if (isExplained && gates === "until-explained") timer = setTimeout(() => enough.abort(), GRACE_MS);
    const results = await running.finally(() => clearTimeout(timer));
    signal.throwIfAborted();
    return { ...evidence, gates: enough.signal.aborted && !Array.isArray(results) ? undefined : scrub(results) };
  });
}

async function credentialsFor(
  patient: Patient,
  fleet: Fleet,
  distro: Distro,
  signal: AbortSignal,
): Promise<Credentials> {
  const { reader } = distro.anatomy;
  const kubeconfig = patient.kubeconfig ?? (patient.state && distro.anatomy.kubeconfigIn?.(patient.state));
  if (kubeconfig) return readKubeconfig(kubeconfig).credentials;
  if (!reader) throw new Error("there are no credentials for it");
  const masters = nodesIn(fleet.plan, "controlplane");
  return Promise.any(masters.map(({ name }) => readCredentials(fleet.hosts.get(name), reader, signal))).catch(
    (all: AggregateError) => {
      throw new Error(`no control-plane node has credentials for it (${messageOf(all.errors[0])})`);
    },
  );
}
