// Runs a lesson's scripts on a node, as root, in /root. Each is passed as input, and its time and output are limited.
import type { Context } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import { scriptCommand } from "../../host/commands.js";
import { streamLines } from "../../host/lines.js";
import { printable } from "../../report/text.js";
import { patience } from "../../workstation/patience.js";

const KEPT = { lines: 200, traced: 4, columns: 2000 };
const TRACE = "\u0001";
const TIMED_OUT = [124, 137];

const SAVE = `mkdir -p /var/lib/labwright/lesson && work=$(mktemp -d -p /var/lib/labwright/lesson) && cat >"$work/script" || exit
chmod 700 "$work/script"; [ "$(head -c 2 "$work/script")" = '#!' ] && shell= || shell=bash
cd /root; export HOME=/root PATH=/usr/local/sbin:/usr/local/bin:$PATH TERM=dumb; unset KUBECONFIG`;

// Outputs go through pipes to files of a limited size, so that neither a flood nor a daemon that is left behind does harm.
const RUN = `${SAVE}
keep() {
  mkfifo "$work/$1.pipe"; : >"$work/$1"
  { stdbuf -o0 head -c 1000000 >"$work/$1"; cat >/dev/null; } <"$work/$1.pipe" >/dev/null 2>&1 &
}
keep output; reader=$!; keep trace
echo "unset BASH_ENV; PS4=; BASH_XTRACEFD=9; set -x" >"$work/env"
BASH_ENV=$work/env timeout -k 2 "$1" $shell "$work/script" </dev/null >"$work/output.pipe" 2>&1 9>"$work/trace.pipe"
code=$?
timeout 0.5 tail -s 0.01 -f /dev/null --pid=$reader
tail -n ${KEPT.lines} "$work/output"; echo; tail -n ${KEPT.traced} "$work/trace" | sed 's/^/${TRACE}/'
rm -r "$work"; exit $code`;

// Killercoda keeps the logs there, and lessons say so.
const START = `${SAVE}
mkdir -p /var/log/killercoda; log=/var/log/killercoda/$2
setsid sh -c 'timeout -k 2 "$0" $1 "$2/script" >"$3_stdout.log" 2>"$3_stderr.log"; echo $? >"$2/code"' "$1" "$shell" "$work" "$log" </dev/null >/dev/null 2>&1 &
echo "$work"`;
const AWAIT = `for try in $(seq $(($3 * 10))); do [ -s "$1/code" ] && break; sleep 0.1; done
[ -s "$1/code" ] || exit 0; code=$(cat "$1/code"); rm -r "$1"; tail -n 5 "/var/log/killercoda/$2_stderr.log" | cut -c -400; exit $code`;

export interface Ran {
  exitCode: number;
  /** Its last lines, fit to print. */
  output: string;
  /** The last commands of a Bash script. */
  trace: string[];
  /** The limit, if it was stopped there. */
  stoppedAt?: number;
}

export async function runOnNode(host: Host, text: string, seconds: number, { signal }: Context): Promise<Ran> {
  const limit = Math.ceil(seconds * patience());
  const [lines, trace, began] = [[] as string[], [] as string[], performance.now()];
  // Root on the node can defeat the limit there.
  const options = { input: text, signal: AbortSignal.any([signal, AbortSignal.timeout((limit + 60) * 1000)]) };
  const exitCode = await streamLines(host, scriptCommand(RUN, [`${limit}`]), options, (line) => {
    const kept = line.startsWith(TRACE) ? trace : lines;
    if (kept.push(printable(line.slice(0, KEPT.columns))) > KEPT.lines) kept.shift();
  }).catch((error: unknown) => (signal.aborted || !options.signal.aborted ? Promise.reject(error as Error) : 137));
  const wasStopped = TIMED_OUT.includes(exitCode) && performance.now() - began >= limit * 1000;
  return { exitCode, output: lines.join("\n").trim(), trace, ...(wasStopped && { stoppedAt: limit }) };
}

/** Returns what waits a while for its end, and then tells how it failed, if it has. */
export async function startOnNode(
  host: Host,
  { text, log, seconds }: { text: string; log: string; seconds: number },
  { signal }: Context,
): Promise<(waitSeconds: number) => Promise<string | undefined>> {
  const started = await host.run(scriptCommand(START, [`${seconds}`, log]), { input: text, signal });
  return async (waitSeconds) => {
    const args = [started.stdout.trim(), log, `${waitSeconds}`];
    const ended =
      started.exitCode === 0
        ? await host.run(scriptCommand(AWAIT, args), { signal, timeoutSeconds: waitSeconds + 30 })
        : started;
    return ended.exitCode === 0 ? undefined : `exit code ${ended.exitCode}. ${ended.stdout}${ended.stderr}`.trim();
  };
}
