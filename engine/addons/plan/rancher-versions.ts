import { minorOf } from "../../contracts/plan.js";
import type { Draft } from "../../spec/draft.js";
import type { Findings } from "../../spec/findings.js";
import { listOf } from "../../spec/suggest.js";
import { type Lock, type LockEntry, lockedVersion } from "../../plan/lock.js";

/**
 * Each line with the patch that stands for it, and the newest minor of Kubernetes that its chart's `kubeVersion`
 * allows. Later patches of a line may be in the paid repository only.
 */
export const LINES = [
  { version: "2.8.5", newest: 28 },
  { version: "2.9.3", newest: 30 },
  { version: "2.10.3", newest: 31 },
  { version: "2.11.3", newest: 32 },
  { version: "2.12.3", newest: 33 },
  { version: "2.13.3", newest: 34 },
  { version: "2.14.3", newest: 35 },
  { version: "2.15.0", newest: 36 },
];
type Line = (typeof LINES)[number];

const MINORS_PER_LINE = 3;
const PATH = ["rancher", "version"];

const nameOf = ({ version }: Line): string => `2.${minorOf(version)}`;

/** `kubernetes` is the version of the cluster that it runs in, if it runs in one. Undefined if it has been refused. */
export function chooseRancher(
  draft: Draft,
  kubernetes: string | undefined,
  lock: Lock | undefined,
  findings: Findings,
): LockEntry | undefined {
  const { kind } = draft.distro;
  const lastLine = draft.distro.kubernetes?.rancher?.lastLine;
  const minor = kubernetes === undefined ? undefined : minorOf(kubernetes);
  const misfit = (line: Line): string | undefined => {
    if (lastLine && minorOf(line.version) > lastLine) return `no longer runs on or manages a cluster of ${kind}`;
    return minor !== undefined && minor > line.newest
      ? `runs on Kubernetes up to 1.${line.newest}, and the lab has ${kubernetes}`
      : undefined;
  };
  const isTooNew = (line: Line): boolean => minor !== undefined && minor <= line.newest - MINORS_PER_LINE;
  const fitting = LINES.filter((line) => !misfit(line));
  const usual = fitting.findLast((line) => !isTooNew(line)) ?? fitting[0];
  const fix = usual
    ? `Use "${nameOf(usual)}"${lastLine ? ", or a cluster of rke2" : ", or an older cluster.version"}.`
    : "Use an older cluster.version.";
  const refuse = (message: string, fix: string): undefined =>
    void findings.refuse({ path: PATH, message, fix }, "cluster.kind", "cluster.version");

  const asked = { version: draft.rancher?.version?.replace(/^v/, "") ?? "", cluster: kind };
  const locked = lockedVersion(lock?.rancher, asked);
  const wanted = locked ?? (asked.version || usual?.version);
  if (!wanted) return refuse(`No Rancher that Labwright knows runs on Kubernetes ${kubernetes}.`, fix);
  const line = /^2\.\d+(\.\d+)?$/.test(wanted) && LINES.find(({ version }) => minorOf(version) === minorOf(wanted));
  if (!line)
    return refuse(
      `Rancher ${wanted} is not a version that Labwright knows.`,
      `Use ${listOf((usual ? fitting : LINES).map(nameOf), "or")}.`,
    );
  const problem = misfit(line);
  if (problem)
    return refuse(
      `Rancher ${wanted}${locked && !asked.version ? ", which the lock file holds," : ""} ${problem}.`,
      fix,
    );
  if (isTooNew(line))
    findings.warn(
      `Rancher ${wanted} is made for Kubernetes 1.${line.newest - MINORS_PER_LINE + 1} to 1.${line.newest}, and may not work on ${kubernetes}.`,
    );
  return { asked, exact: wanted === nameOf(line) ? line.version : wanted };
}

export function certManagerFor(kubernetes: string): string {
  if (minorOf(kubernetes) >= 33) return "v1.20.3";
  return minorOf(kubernetes) >= 29 ? "v1.17.4" : "v1.15.5";
}
