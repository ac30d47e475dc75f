import type { Settings } from "../../contracts/description.js";
import { LabError } from "../../contracts/error.js";
import { type Context, progress } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import { scriptCommand } from "../../host/commands.js";
import { streamLines } from "../../host/lines.js";
import { ProgressClock } from "../../host/progress-clock.js";
import { installerLog } from "../../lab/installer-log.js";
import { renderInventory, renderKnownHosts } from "./inventory.js";
import { HOME, INVENTORY, KNOWN_HOSTS, PLAYBOOKS } from "./paths.js";
import type { Phase } from "./phases.js";
import type { Peer } from "./progress.js";

const LIMIT_MINUTES = 120;
const LONGEST_REASON = 600;

// Upstream's settings would keep facts from before a failure, trust any host key, and log the proxy's password.
// A run that lost its connection may still be going, so a lock comes first.
const RUN = `
cd ${PLAYBOOKS} || exit
export ANSIBLE_CACHE_PLUGIN=memory ANSIBLE_HOST_KEY_CHECKING=True ANSIBLE_LOG_PATH=/dev/null ANSIBLE_NOCOLOR=1 PYTHONUNBUFFERED=1
flock -n ${HOME}/lock true || echo "TASK [Wait for the playbook of an earlier run]"
exec flock -o ${HOME}/lock ansible-playbook -i ${INVENTORY} "playbooks/$1"`;

export interface Run {
  lab: string;
  master: Host;
  members: Peer[];
  joining?: Peer[];
  variables: Settings;
}

/** The output goes line by line to the lab's `ansible.log`. */
export async function runPlaybook(phase: Phase, run: Run, context: Context): Promise<void> {
  const { master, members, joining = [] } = run;
  const secretly = { signal: context.signal, mode: 0o600 };
  await Promise.all([
    master.writeFile(INVENTORY, renderInventory(members, joining, run.variables), secretly),
    master.writeFile(KNOWN_HOSTS, renderKnownHosts([...members, ...joining]), secretly),
  ]);

  const [log, reader] = [installerLog(run.lab, "ansible"), new OutputReader()];
  log.write(`$ ansible-playbook playbooks/${phase.playbook}`);
  const clock = new ProgressClock({ seconds: LIMIT_MINUTES * 60 });
  const onLine = (line: string): void => {
    log.write(line);
    const news = reader.read(line);
    if (!news) return;
    clock.advance(news.replace(/\d+/g, ""));
    progress(context, news);
  };
  const exitCode = await clock
    .limit(context.signal, (signal) => streamLines(master, scriptCommand(RUN, [phase.playbook]), { signal }, onLine))
    .catch((error: unknown) => {
      if (context.signal.aborted || clock.leftSeconds > 0) throw error;
    });
  if (exitCode === 0) return;

  const { hosts, task, reason, unreachable } = reader.failure();
  const nodes = [...members, ...joining].filter(({ hostname }) => hosts.includes(hostname)).map(({ name }) => name);
  const where = `${nodes.length > 0 ? ` on ${nodes.join(", ")}` : ""}${task ? `, in the task "${task}"` : ""}`;
  throw new LabError({
    category: "install",
    code: exitCode === undefined ? "okd3.timeout" : unreachable ? "okd3.unreachable" : "okd3.failed",
    subject: nodes.join(", ") || master.name,
    message:
      exitCode === undefined ? `${phase.title} ${clock.overrun}${where}.` : `${phase.title} failed${where}: ${reason}`,
    fix: `Repair what it names and run the command again, which carries on with ${phase.title}. The whole log is ${log.file}.`,
  });
}

interface Failure {
  hosts: string[];
  task?: string;
  reason: string;
  /** No task has failed, but some host did not answer. */
  unreachable: boolean;
}

/** Follows the output of Ansible's default callback, and keeps only the last failure. */
export class OutputReader {
  private task?: string;
  private last = "it printed nothing";
  private failed?: Failure;
  private beforeIt?: Failure;

  /** Returns what a person would want to see of the line. */
  read(line: string): string | undefined {
    if (/\w/.test(line) && !this.last.startsWith("ERROR!")) this.last = line.trim();
    const task = /^(?:TASK|RUNNING HANDLER) \[(.*)\][ *]*$/.exec(line)?.[1];
    if (task) return (this.task = task);
    if (line.startsWith("FAILED - RETRYING: ")) return line.slice("FAILED - ".length).replace("RETRYING", "waiting");
    if (line === "...ignoring") this.failed = this.beforeIt;
    const [, host, rest = ""] = /^(?:fatal|failed): \[([^\] ]+)[^\]]*\](.*)/.exec(line) ?? [];
    if (!host) return undefined;
    const earlier = (this.beforeIt = this.failed);
    const hosts = earlier && earlier.task === this.task ? [...new Set([...earlier.hosts, host])] : [host];
    const unreachable = rest.includes("UNREACHABLE!") && (earlier?.unreachable ?? true);
    this.failed = { hosts, task: this.task, reason: reasonIn(rest), unreachable };
    return undefined;
  }

  failure(): Failure {
    return (
      this.failed ?? { hosts: [], task: this.task, reason: this.last.slice(0, LONGEST_REASON), unreachable: false }
    );
  }
}

function reasonIn(rest: string): string {
  const result = rest.slice(rest.lastIndexOf(" => {") + " => ".length);
  try {
    const { msg, stderr, attempts } = JSON.parse(result) as { msg?: unknown; stderr?: string; attempts?: number };
    const said = [typeof msg === "string" ? msg : JSON.stringify(msg), stderr].filter(Boolean).join(": ");
    return (said || (attempts ? `still not so after ${attempts} tries` : result)).slice(0, LONGEST_REASON);
  } catch {
    return result.slice(0, LONGEST_REASON);
  }
}
