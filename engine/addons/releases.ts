// Helm's own records say what is installed, and a label on them what is ours, so a run that failed needs no state.
import { setTimeout as sleep } from "node:timers/promises";
import { groupBy, maxBy } from "es-toolkit";
import { z } from "zod";
import type { ChartPlan } from "../contracts/addons.js";
import type { Settings } from "../contracts/description.js";
import { LabError, refusal } from "../contracts/error.js";
import { type Context, progress } from "../contracts/events.js";
import type { RunResult } from "../contracts/host.js";
import { excerpt, listOf } from "../contracts/phrases.js";
import { lookAtPods, type Watched } from "../gates/pod-progress.js";
import { podSchema, summarisePod } from "../gates/probe/pod-status.js";
import { endOf } from "../host/commands.js";
import { ProgressClock, waitOf } from "../host/progress-clock.js";
import type { KubernetesApi } from "../kubernetes/api.js";
import type { Tool } from "../kubernetes/tools.js";
import { pastWebhook, UNANSWERED_WEBHOOK } from "../kubernetes/webhook.js";
import type { Fleet } from "../lab/lab.js";
import { escapeUnprintable } from "../workstation/yaml.js";
import { releaseId } from "./plan/index.js";

const DIGEST = "labwright.io/digest";
// Without the secrets' data, which holds each revision's whole chart.
const ONLY_METADATA = { accept: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1" };
const LOOK_MS = 2000;

const recordSchema = z.object({
  metadata: z.object({ name: z.string(), namespace: z.string(), labels: z.record(z.string(), z.string()) }),
});

/** Its latest revision. */
export interface Release {
  name: string;
  namespace: string;
  status: string;
  /** Of the chart and values that we gave it. Absent on someone else's. */
  digest?: string;
  /** The path of the Secret that records it. */
  record: string;
}

export interface Helm {
  run: Tool;
  api: KubernetesApi;
  fleet: Fleet;
}

export async function listReleases(api: KubernetesApi, signal: AbortSignal): Promise<Release[]> {
  const { items } = await api.list("/api/v1/secrets?labelSelector=owner%3Dhelm", recordSchema, signal, ONLY_METADATA);
  const revisions = items.map(({ metadata: { name: secret, namespace, labels } }) => ({
    name: labels.name ?? "",
    namespace,
    status: labels.status ?? "",
    digest: labels[DIGEST],
    record: `/api/v1/namespaces/${namespace}/secrets/${secret}`,
    revision: Number(labels.version),
  }));
  return Object.values(groupBy(revisions, releaseId)).flatMap((all) => maxBy(all, ({ revision }) => revision) ?? []);
}

type Chart = ChartPlan & { path: string; values: Settings; digest: string };

export async function installRelease(
  helm: Helm,
  chart: Chart,
  present: Release | undefined,
  context: Context,
): Promise<void> {
  if (present && !present.digest) throw foreign(present);
  // A Helm that was killed leaves this, and every later one takes it for another that is at work.
  if (present?.status.startsWith("pending")) await helm.api.delete(present.record);
  if (present?.status === "uninstalling") await uninstallRelease(helm.run, present, context);
  await pastWebhook(() => upgrade(helm, chart, context), context);
}

async function upgrade({ run, api, fleet }: Helm, chart: Chart, context: Context): Promise<void> {
  const { name, namespace, path, values, valuesFile, digest } = chart;
  const clock = new ProgressClock(waitOf(chart));
  const args = [
    ...["upgrade", name, path, "--install", `--namespace=${namespace}`, "--create-namespace", "--reset-values"],
    // Helm splits this flag at commas, unless it is quoted as in CSV.
    ...[...(valuesFile ? [`--values="${valuesFile.replaceAll('"', '""')}"`] : []), "--values=-"],
    ...[`--labels=${DIGEST}=${digest}`, "--wait", `--timeout=${Math.ceil(clock.longestSeconds)}s`],
  ];
  // Helm reads it as YAML.
  const input = escapeUnprintable(JSON.stringify(values));
  const stalled = (error: unknown): RunResult => {
    if (context.signal.aborted || clock.leftSeconds > 0) throw error;
    return { exitCode: 1, stdout: "", stderr: `it ${clock.overrun}` };
  };
  // Helm keeps a hard limit itself, and says what it was waiting for.
  const { exitCode, stderr } = await clock.limit(
    context.signal,
    (signal) => run(args, chart.hardTimeout ? context : { ...context, signal }, input).catch(stalled),
    (signal) => showPods({ fleet, api }, namespace, clock, { ...context, signal }),
  );
  if (exitCode === 0) return;
  const pods = await unreadyPods(api, namespace, context.signal).catch(() => []);
  throw new LabError({
    category: "install",
    code: "chart.failed",
    subject: releaseId(chart),
    message: [
      `The chart ${name} failed: ${endOf(stderr).replace(/^Error: /, "")}`,
      ...(pods.length > 0 ? [`Not ready in ${namespace}: ${listOf(pods, "; ")}`] : []),
    ].join("\n"),
    fix: "Repair that, and run `labwright up`, which carries on from this chart. The cluster can be used meanwhile.",
    transient: stderr.includes(UNANSWERED_WEBHOOK),
  });
}

export async function uninstallRelease(run: Tool, release: Release, context: Context): Promise<void> {
  const { name, namespace } = release;
  const { exitCode, stderr } = await run(
    ["uninstall", name, `--namespace=${namespace}`, "--ignore-not-found"],
    context,
  );
  if (exitCode === 0) return;
  throw new LabError({
    category: "install",
    code: "chart.failed",
    subject: releaseId(release),
    message: `The chart ${name} could not be uninstalled: ${endOf(stderr)}`,
    fix: `Run \`labwright up\` again, or \`helm uninstall ${name} -n ${namespace} --no-hooks\`.`,
  });
}

async function showPods(watched: Watched, namespace: string, clock: ProgressClock, context: Context): Promise<void> {
  for (;;) {
    await sleep(LOOK_MS, undefined, { signal: context.signal });
    const look = await lookAtPods(watched, clock, context.signal, namespace).catch(() => undefined);
    const pods = look?.pulls.length
      ? look.pulls
      : await unreadyPods(watched.api, namespace, context.signal).catch(() => []);
    if (pods.length > 0) progress(context, `waiting for ${listOf(pods, "; ")}`);
  }
}

async function unreadyPods(api: KubernetesApi, namespace: string, signal: AbortSignal): Promise<string[]> {
  const { items } = await api.list(`/api/v1/namespaces/${namespace}/pods`, podSchema, signal);
  return items.flatMap((found) => {
    const { phase, conditions } = found.status;
    const unmet = conditions?.find(({ type, status }) => ["PodScheduled", "Ready"].includes(type) && status !== "True");
    if (phase === "Succeeded" || !unmet) return [];
    const pod = summarisePod("", found);
    const why = "reason" in pod && unmet.type === "Ready" ? [pod.reason, pod.message] : [unmet.reason, unmet.message];
    return [`${found.metadata.name} (${excerpt(why.filter(Boolean).join(": "))})`];
  });
}

function foreign(release: Release): LabError {
  return refusal(
    "chart.foreign",
    `The cluster has a release ${releaseId(release)} that Labwright did not install.`,
    "Uninstall it, or take that chart out of the lab file.",
    releaseId(release),
  );
}
