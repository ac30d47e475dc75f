import { execa } from "execa";
import { LabError } from "../../contracts/error.js";
import { progress, type Context } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import type { Plan } from "../../contracts/plan.js";
import { followDownloads } from "../../host/downloads.js";
import { ProgressClock } from "../../host/progress-clock.js";
import { installerLog } from "../../lab/installer-log.js";
import { ensureProgram } from "../../workstation/programs.js";
import { redact, reveal } from "../../workstation/secrets.js";
import { isMilestone, parseLogLine } from "./log.js";
import type { Workspace } from "../../lab/workspace.js";

// rke has no deadline of its own for a dial or a health request.
const SILENCE_SECONDS = 3600;
// What it says when it gives up waiting. No setting stretches most of these.
const OWN_DEADLINES = /Failed to verify healthcheck|failed to report healthy|Timeout waiting|job complete status/;
// Nothing else is passed on, since a provider's environment holds the stack's passphrase and secrets.
const INHERITED = /^(PATH|HOME|USERPROFILE|SYSTEMROOT|TE?MP(DIR)?|SSH_AUTH_SOCK|SSL_CERT_(FILE|DIR)|HTTPS?_PROXY)$/i;

/** Runs rke in the workspace. Its output is streamed to the lab's `rke.log`. It says nothing while `hosts` pull. */
export async function runRke(
  args: string[],
  plan: Plan,
  workspace: Workspace,
  context: Context,
  { hosts = [], onMessage }: { hosts?: Host[]; onMessage?: (message: string) => void } = {},
): Promise<void> {
  const [program, log] = [await ensureProgram("rke", context), installerLog(plan.name, "rke")];
  const clock = new ProgressClock({ seconds: SILENCE_SECONDS });
  let last = "it printed nothing";
  const run = async (cancelSignal: AbortSignal): Promise<{ failed: boolean; isCanceled: boolean }> => {
    const rke = execa(program, args, {
      cwd: workspace.folder,
      env: environmentFor(plan),
      extendEnv: false,
      all: true,
      buffer: false,
      reject: false,
      stdin: "ignore",
      cancelSignal,
    });
    log.write(`$ rke ${args.join(" ")}`);
    for await (const raw of rke.iterable({ from: "all" })) {
      const text = redact(raw);
      const line = parseLogLine(text);
      onMessage?.(line.message);
      log.write(text);
      last = line.message || last;
      clock.advance(withNames(line.message, plan).replace(/#\d+/, ""));
      if (isMilestone(line)) progress(context, withNames(line.message, plan));
    }
    return rke;
  };

  const { failed, isCanceled } = await clock.limit(context.signal, run, (signal) =>
    followDownloads(hosts, clock, { ...context, signal }),
  );
  context.signal.throwIfAborted();
  if (!failed) return;
  throw new LabError({
    category: "install",
    code: isCanceled ? "rke.timeout" : "rke.failed",
    subject: "rke",
    transient: OWN_DEADLINES.test(last),
    message: `rke ${isCanceled ? clock.overrun : "failed"}: ${withNames(last, plan)}`,
    fix: `Repair what it names and run \`labwright up\` again; the cluster keeps its CA. The whole log is ${log.file}.`,
  });
}

/** rke knows nodes by address, and people know them by name. */
export function withNames(message: string, plan: Plan): string {
  return message.replace(/\[([\d.]+)\]/g, (whole, address: string) => {
    const node = plan.nodes.find((node) => node.address === address || node.internalAddress === address);
    return node ? `[${node.name}]` : whole;
  });
}

/** A proxy serves only `addons_include` URLs and S3. The API must never go through it. */
export function environmentFor({ proxy, nodes }: Plan): Record<string, string> {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const direct = proxy?.noProxy ?? [process.env.NO_PROXY ?? process.env.no_proxy ?? "localhost"];
  const env = {
    ...(Object.fromEntries(inherited) as Record<string, string>),
    NO_PROXY: [...new Set([...direct, ...nodes.flatMap((node) => [node.address, node.internalAddress])])].join(),
  };
  if (!proxy) return env;
  const url = new URL(proxy.url);
  if (proxy.user) url.username = encodeURIComponent(proxy.user);
  if (proxy.password) url.password = encodeURIComponent(reveal(proxy.password));
  return { ...env, HTTP_PROXY: url.href, HTTPS_PROXY: url.href };
}
