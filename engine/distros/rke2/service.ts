// Starts RKE2 on a node, and follows it until it is up or never will be.
import { setTimeout as sleep } from "node:timers/promises";
import { LabError } from "../../contracts/error.js";
import { type Context, progress } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import { isIn, type NodePlan } from "../../contracts/plan.js";
import { endOf, runScript } from "../../host/commands.js";
import { followDownloads } from "../../host/downloads.js";
import { ProgressClock } from "../../host/progress-clock.js";
import { redact } from "../../workstation/secrets.js";
import { DATA, WRITTEN } from "./paths.js";
import { currentLog, FOREIGN_TOKEN, NAME_REUSED } from "./refusals.js";
import { unitOf } from "./roles.js";

// From the last progress. A first start loads the images.
const START_SECONDS = 900;
const POLL_MS = 400;
const MOST_STARTS = 3;

const RESTART = `set -e; unit=$1; shift
[ ! -e ${WRITTEN} ] || cut -c 67- ${WRITTEN} | while read -r old; do
  for wanted; do [ "$old" != "$wanted" ] || continue 2; done
  rm -f "$old"
done
sha256sum "$@" >${WRITTEN}
systemctl stop "$unit"; systemctl reset-failed "$unit" 2>/dev/null || true
systemctl enable --quiet "$unit"; systemctl start --no-block "$unit"`;

/** Also deletes the files that an earlier start had, and this one has not. */
export async function restartWith(
  host: Host,
  node: NodePlan,
  files: Record<string, string>,
  context: Context,
): Promise<void> {
  const { signal } = context;
  await Promise.all(Object.entries(files).map(([path, text]) => host.writeFile(path, text, { signal, mode: 0o600 })));
  await runScript(host, RESTART, [unitOf(node), ...Object.keys(files)], { signal, timeoutSeconds: 180 });
  const clock = new ProgressClock({ seconds: START_SECONDS });
  await clock.limit(
    signal,
    () => awaitStart(host, node, clock, context),
    (signal) => followDownloads([host], clock, { ...context, signal }),
  );
}

/** The unit has no timeout of its own, and is started again for ever. */
async function awaitStart(host: Host, node: NodePlan, clock: ProgressClock, context: Context): Promise<void> {
  const [unit, { signal }] = [unitOf(node), context];
  // A server with etcd alone may not call itself ready before the cluster has an API server. The gate judges it.
  const hasEtcdAlone = isIn(node, "etcd") && !isIn(node, "controlplane");
  const look = `echo $(systemctl show -p ActiveState -p ExecMainPID ${unit}; ls -d ${DATA}/server/db/etcd/member 2>/dev/null); ${currentLog(unit)}`;
  const starts = new Set<string>();
  let shown: string | undefined;
  for (; ; await sleep(POLL_MS, undefined, { signal })) {
    const [state = "", ...log] = redact(await runScript(host, look, [], { signal }))
      .trim()
      .split("\n");
    const refusal = log.findLast((line) => FOREIGN_TOKEN.test(line) || NAME_REUSED.test(line));
    if (/ActiveState=active\b/.test(state)) return;
    if (refusal) throw notStarted(node, "is refused by the cluster", [refusal]);
    if (hasEtcdAlone && state.endsWith("/member")) return;
    starts.add(/ExecMainPID=(\d+)/.exec(state)?.[1] ?? "");
    // The first that is seen may be the run before ours, and the last has only just begun.
    const hasEnded =
      state.includes("ActiveState=failed") ||
      (starts.size > MOST_STARTS && log.some((line) => line.includes("level=fatal")));
    if (hasEnded || starts.size > 2 * MOST_STARTS) throw notStarted(node, "keeps failing", log);
    const news = /msg="((?:[^"\\]|\\.)*)/.exec(log.at(-1) ?? "")?.[1] ?? `starting ${unit}`;
    // A retry differs from the try before only in its numbers.
    clock.advance(news.replace(/\d+/g, ""));
    if (clock.leftSeconds <= 0) throw notStarted(node, clock.overrun, log);
    if (news !== shown) progress(context, (shown = news));
  }
}

function notStarted(node: NodePlan, problem: string, log: string[]): LabError {
  return new LabError({
    category: "install",
    code: "rke2.not-started",
    subject: node.name,
    message: `On ${node.name}, ${unitOf(node)} ${problem}:\n${endOf(log.slice(-4).join("\n"))}`,
    fix: `Repair what the log names, and run \`labwright up\` again. On ${node.name}, \`journalctl -u ${unitOf(node)}\` shows all of it.`,
  });
}
