// Follows what fails to its own words: from a gate to the pods, their events and logs, and on to the units' journals.
import { uniqBy } from "es-toolkit";
import { z } from "zod";
import { excerpt } from "../../contracts/phrases.js";
import { quote } from "../../host/commands.js";
import type { KubernetesApi } from "../../kubernetes/api.js";
import { secondsSince } from "../../kubernetes/leases.js";
import { isFailure } from "../../kubernetes/observation.js";
import { isOwnNamespace, type Pod } from "../../kubernetes/pods.js";
import type { Fleet } from "../../lab/lab.js";
import { itemsOf, type Description } from "../description/description.js";
import { ask } from "../evidence/ask.js";
import type { Evidence } from "../evidence/evidence.js";
import { lines, serviceState } from "../evidence/readings.js";
import type { ErrorLine } from "./inspection.js";

const IS_ERROR =
  /^[EF]\d{4} |"?level"?[=:]"?(error|fatal)|\b(error|fail(ed|s|ure)|fatal|panic|forbidden|invalid|unable|cannot|denied|unknown flag|no such file|not found)\b|\bERR\b/i;
// They say that something has failed, and not why.
const SAYS_NOTHING =
  /^Back-off |: Failed with result|^Failed to start .*\.$|Main process exited|repeated too quickly|Scheduled restart|^\s+--?\w|level=info|^running PreBind plugin/;
const LINES_OF_EACH = 3;
const MOST_PODS = 8;
const MOST_NODES = 6;
const RECENT_SECONDS = 120;
export const RUNTIMES = ["containerd.service", "docker.service"];

const eventSchema = z.object({
  involvedObject: z.object({
    kind: z.string().default(""),
    name: z.string().default(""),
    namespace: z.string().default(""),
  }),
  source: z.object({ host: z.string().optional() }).default({}),
  message: z.string().default(""),
  lastTimestamp: z.string().nullish(),
  eventTime: z.string().nullish(),
});

export interface Trail {
  fleet: Fleet;
  api?: KubernetesApi;
  evidence: Evidence;
  now: Description;
  /** Those that a cause or a gate blames. */
  failingNodes: string[];
}

/** What cannot be read is left out. */
export async function followErrors(trail: Trail, signal: AbortSignal): Promise<ErrorLine[]> {
  const { gates } = trail.evidence;
  const ofGates = (Array.isArray(gates) ? gates : [])
    .filter(({ status }) => status === "fail")
    .flatMap(({ id, nodes, summary }) =>
      (nodes.length > 0 ? nodes : [undefined]).map((node) => ({
        node,
        from: `the gate ${id}`,
        line: summary,
        isCurrent: true,
      })),
    );
  const found = await Promise.all([
    warningEvents(trail, signal).catch(() => []),
    podLogs(trail, signal),
    journals(trail, signal),
  ]);
  return [...found.flat(), ...serviceLogs(trail), ...ofGates].map((error) => ({
    ...error,
    line: shortened(error.line),
  }));
}

function unwellPods({ evidence: { cluster } }: Trail): Pod[] {
  return !cluster || isFailure(cluster) ? [] : cluster.pods.filter(({ ready, leaving }) => !ready && !leaving);
}

async function warningEvents(trail: Trail, signal: AbortSignal): Promise<ErrorLine[]> {
  if (!trail.api) return [];
  const { items, now } = await trail.api.list("/api/v1/events?fieldSelector=type%3DWarning", eventSchema, signal);
  const unwell = unwellPods(trail).map(({ name }) => name);
  const told = items.flatMap(
    ({ involvedObject: { kind, name, namespace }, source, message, ...times }): ErrorLine[] => {
      const age = secondsSince(times.lastTimestamp ?? times.eventTime, now) ?? Infinity;
      const isProbe = [name, namespace].some((part) => part.startsWith("labwright-probe-"));
      const isCurrent = kind === "Pod" && !isProbe ? unwell.includes(name) : age < RECENT_SECONDS;
      if (!isCurrent || SAYS_NOTHING.test(message) || !(isProbe || isOwnNamespace(trail.fleet.plan, namespace)))
        return [];
      return [
        {
          node: source.host,
          namespace,
          from: `an event of the ${kind} ${namespace}/${name}`,
          line: message,
          isCurrent,
        },
      ];
    },
  );
  return uniqBy(told.toReversed(), ({ node, line }) => `${node} ${gistOf(line)}`).slice(0, 4 * LINES_OF_EACH);
}

/** From the nodes' files, which needs no working kubelet. A pod that is ready may yet be what a gate misses. */
async function podLogs(trail: Trail, signal: AbortSignal): Promise<ErrorLine[]> {
  const { fleet, evidence, now } = trail;
  const unwell = unwellPods(trail);
  const all = !evidence.cluster || isFailure(evidence.cluster) ? [] : evidence.cluster.pods;
  const others = uniqBy(
    all.filter(({ ready }) => ready),
    ({ labels }) => JSON.stringify(labels),
  );
  const pods = [...unwell, ...others].filter(({ node = "" }) => node in now.nodes).slice(0, MOST_PODS);
  const reading = pods.map(async (pod) => {
    const { node = "", namespace, name } = pod;
    const script = `tail -q -n 40 ${quote([`/var/log/pods/${namespace}_${name}_`])}*/*/*.log | cut -d ' ' -f 4-`;
    const { log } = await ask(fleet.hosts.get(node), { log: script }, signal);
    const about = {
      node,
      namespace,
      from: `the log of ${namespace}/${name}`,
      isCurrent: unwell.includes(pod),
      isInPod: true,
    };
    return decisive(log).map((line) => ({ ...about, line }));
  });
  return (await Promise.all(reading)).flat();
}

async function journals({ fleet, now, failingNodes }: Trail, signal: AbortSignal): Promise<ErrorLine[]> {
  const reading = Object.entries(now.nodes).flatMap(([node, part]) => {
    const failed = itemsOf(part, "unit").flatMap(([name, { state }]) => (state === "failed" ? name : []));
    const units = [...new Set([...failed, ...(failingNodes.includes(node) ? RUNTIMES : [])])];
    const journalOf = (unit: string): string =>
      `journalctl -u ${quote([unit])} -n 60 -o cat --no-pager${failed.includes(unit) ? "" : ` --since -${RECENT_SECONDS}s`}`;
    const read = async (): Promise<ErrorLine[]> => {
      const answers = await ask(
        fleet.hosts.get(node),
        Object.fromEntries(units.map((unit) => [unit, journalOf(unit)])),
        signal,
      );
      return units.flatMap((unit) =>
        decisive(answers[unit]).map((line) => ({
          node,
          from: `the journal of ${unit}`,
          line,
          isCurrent: failed.includes(unit),
        })),
      );
    };
    return units.length > 0 ? [read] : [];
  });
  return (await Promise.all(reading.slice(0, MOST_NODES).map((read) => read()))).flat();
}

function serviceLogs({ evidence, failingNodes }: Trail): ErrorLine[] {
  const nodes = Object.entries(evidence.nodes).toSorted(
    ([a], [b]) => Number(failingNodes.includes(b)) - Number(failingNodes.includes(a)),
  );
  return nodes.slice(0, MOST_NODES).flatMap(([node, found]) => {
    if (isFailure(found)) return [];
    const states = lines(typeof found.said.services === "string" ? found.said.services : "").flatMap(serviceState);
    return states.flatMap(({ name, state, restarts, startedAt }) => {
      const isCurrent = state === "restarting" || (restarts > 0 && Date.parse(evidence.takenAt) - startedAt < 30_000);
      return decisive(found.said[`log ${name}`]).map((line) => ({ node, from: `the log of ${name}`, line, isCurrent }));
    });
  });
}

/** The last few errors that differ, the newest first. */
function decisive(log: unknown): string[] {
  const errors = lines(typeof log === "string" ? log : "").filter(
    (line) => IS_ERROR.test(line.slice(0, 2000)) && !SAYS_NOTHING.test(line) && !/^I\d{4} /.test(line),
  );
  return uniqBy(errors.toReversed(), gistOf).slice(0, LINES_OF_EACH);
}

function gistOf(line: string): string {
  return line.replace(/[\da-f]{8,}|\d+/g, "");
}

/** Go wraps an error from the left, so its end is the cause. */
function shortened(line: string): string {
  const plain = line
    .replace(/^[IWEF]\d{4} [\d:.]+ +\d+ \S+\] |^time="[^"]*" /, "")
    .replace(/\\+"/g, '"')
    .replace(/\b[\da-f]{64}\b/g, "…");
  return plain.length > 380 ? `${excerpt(plain.slice(0, 90))} … ${excerpt(plain.slice(-280))}` : excerpt(plain);
}
