import type { NodeLayout } from "../../contracts/node-layout.js";
import type { Host } from "../../contracts/host.js";
import type { NodePlan, Plan } from "../../contracts/plan.js";
import { attempt, type Failure, isFailure } from "../../kubernetes/observation.js";
import { callAgent } from "./agent.js";
import { type Answers, ask, QUESTION_SECONDS } from "./ask.js";
import { certificatesOnNode } from "./certificates.js";
import { askRegistry, pingDocker } from "./docker.js";
import type { NodeEvidence } from "./evidence.js";
import * as questions from "./questions.js";
import type { Stopwatch } from "./stopwatch.js";

export interface Visit {
  plan: Plan;
  layout: NodeLayout;
  node: NodePlan;
  host: Host;
  user: string;
  stopwatch: Stopwatch;
}

export async function identify(
  { host, layout, stopwatch }: Visit,
  signal: AbortSignal,
): Promise<Pick<NodeEvidence, "said" | "certificates">> {
  const { certificates = "", ...said } = await ask(host, questions.identityQuestions(layout), signal, { stopwatch });
  return { said, certificates: certificatesOnNode(certificates, layout) };
}

/** All else about the node, side by side. */
export async function examine(
  visit: Visit,
  { withLogs }: { withLogs: boolean },
  signal: AbortSignal,
): Promise<Pick<NodeEvidence, "said" | "tunnels" | "registry" | "syncMilliseconds">> {
  const { plan, layout, node, host, user, stopwatch } = visit;
  const groups = [
    questions.systemQuestions(layout),
    questions.networkQuestions(node, plan),
    questions.runtimeQuestions(layout, user),
    ...(layout.questions ? [layout.questions(plan, node)] : []),
    ...(withLogs ? [questions.logQuestions(layout, node)] : []),
  ];
  const timed = <T>(what: string, again: (signal: AbortSignal) => Promise<T>): Promise<T | Failure> =>
    attempt(stopwatch.time(what, again(signal), { again }));
  const pinged =
    layout.docker === "tunnel" ? timed("Docker's socket", (signal) => pingDocker(host, signal)) : undefined;
  const [answers, port, docker, registry, syncMilliseconds] = await Promise.all([
    Promise.all(groups.map((group) => ask(host, group, signal, { stopwatch }))),
    timed("`printenv` and an SSH tunnel", (signal) => forwardsPorts(host, signal)),
    pinged,
    pinged?.then((ping) =>
      isFailure(ping) ? undefined : attempt(askRegistry(host, layout.firstImages?.(plan) ?? [], plan.registry, signal)),
    ),
    node.roles.includes("etcd")
      ? attempt(callAgent<number[]>(host, { call: "sync", folder: layout.etcdData }, signal))
      : undefined,
  ]);
  return { said: Object.assign({}, ...answers) as Answers, tunnels: { port, docker }, registry, syncMilliseconds };
}

async function forwardsPorts(host: Host, signal: AbortSignal): Promise<true> {
  const options = { signal, timeoutSeconds: QUESTION_SECONDS };
  const { address, port } = await host.sshdEndpoint(options);
  (await host.connect(address, port, options)).on("error", () => {}).destroy();
  return true;
}
