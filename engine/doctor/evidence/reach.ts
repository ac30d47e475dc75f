// The first look at the nodes: who lets us in, and how quickly.
import { memoize } from "es-toolkit";
import { codeOf, messageOf } from "../../contracts/error.js";
import type { Host, Hosts } from "../../contracts/host.js";
import type { NodePlan } from "../../contracts/plan.js";
import { mustRun } from "../../host/commands.js";
import { Overdue } from "../../host/deadline.js";
import { type Failure, isFailure, unseen } from "../../kubernetes/observation.js";
import type { Fleet } from "../../lab/lab.js";
import { type WorkstationLoad, workstationLoad } from "../../workstation/load.js";
import { ask, QUESTION_SECONDS } from "./ask.js";
import type { NodeEvidence } from "./evidence.js";
import { LOAD_QUESTIONS } from "./questions.js";
import { Stopwatch } from "./stopwatch.js";

export interface Contact extends Pick<NodeEvidence, "clock" | "said" | "answerSeconds"> {
  stopwatch: Stopwatch;
}

export interface Reached {
  /** Its lost hosts fail at once. */
  fleet: Fleet;
  contacts: Map<string, Contact | Failure>;
  stopwatchOf: (name: string) => Stopwatch;
  /** From before our own questions add to it. */
  workstation: WorkstationLoad;
  hasLostNode: boolean;
  /** Whether a node that was silent has let us in after all. */
  answersLate: Promise<boolean>;
}

// The others are examined after the first of these, while a silent node has the second.
const LOGIN_SECONDS = { first: 8, more: 5 };
const LOGIN = "the login";

/** A second look finds a latecomer logged in, so it takes over the stopwatches of the `earlier` one. */
export async function reachFleet(
  fleet: Fleet,
  nodes: NodePlan[],
  signal: AbortSignal,
  earlier?: Reached,
): Promise<Reached> {
  const stopwatchOf = earlier?.stopwatchOf ?? memoize<(name: string) => Stopwatch>(() => new Stopwatch());
  const workstation = workstationLoad();
  const latecomers: Promise<void>[] = [];
  const tries = nodes.map(async ({ name }): Promise<[string, Contact | Failure]> => {
    if (!fleet.machines.some((machine) => machine.name === name)) return [name, unseen("it has no machine")];
    const [host, stopwatch, start] = [fleet.hosts.get(name), stopwatchOf(name), performance.now()];
    try {
      return [name, await contact(host, stopwatch, signal)];
    } catch (error) {
      if (error instanceof Overdue && error.code === "ssh.unreachable") {
        latecomers.push(stopwatch.time(LOGIN, host.logIn({ signal, timeoutSeconds: LOGIN_SECONDS.more }), { start }));
        latecomers.at(-1)?.catch(() => {});
      }
      return [name, showsNothing(error) ? unseen(messageOf(error)) : { error: messageOf(error) }];
    }
  });
  const contacts = new Map(await Promise.all(tries));
  const lost = new Map([...contacts].filter((entry): entry is [string, Failure] => isFailure(entry[1])));
  return {
    fleet: { ...fleet, hosts: withoutLost(fleet.hosts, lost) },
    contacts,
    stopwatchOf,
    workstation,
    hasLostNode: lost.size > 0,
    answersLate: Promise.any(latecomers).then(
      () => true,
      () => false,
    ),
  };
}

async function contact(host: Host, stopwatch: Stopwatch, signal: AbortSignal): Promise<Contact> {
  await stopwatch.time(LOGIN, host.logIn({ signal, timeoutSeconds: LOGIN_SECONDS.first }));
  const [said, clock] = await Promise.all([
    ask(host, LOAD_QUESTIONS, signal, { stopwatch }),
    stopwatch.time("`date`", readClock(host, signal)),
  ]);
  return { said, clock, answerSeconds: host.answerSeconds, stopwatch };
}

async function readClock(host: Host, signal: AbortSignal): Promise<NodeEvidence["clock"]> {
  const before = Date.now() / 1000;
  const time = Number(await mustRun(host, ["date", "+%s.%N"], { signal, timeoutSeconds: QUESTION_SECONDS }));
  const within = (Date.now() / 1000 - before) / 2;
  if (!time) throw new Error("`date` does not tell the time");
  return { ahead: time - before - within, within };
}

/** Silence at the login counts against a node only while we ourselves are quick. */
function showsNothing(error: unknown): boolean {
  if (error instanceof Overdue) return error.code === "ssh.timeout" || !error.wasPrompt;
  return codeOf(error) === "ssh.bastion" ? showsNothing((error as Error).cause) : codeOf(error) === "ssh.disconnected";
}

/** The same hosts, where one that did not answer fails at once, so that nobody waits for it again. */
function withoutLost(hosts: Hosts, lost: Map<string, Failure>): Hosts {
  return {
    get(name) {
      const failure = lost.get(name);
      if (!failure) return hosts.get(name);
      const error = Object.assign(new Error(failure.error), { code: "ssh.unreachable" });
      const refuse = (): Promise<never> => Promise.reject(error);
      const calls = { logIn: refuse, run: refuse, stream: refuse, readFile: refuse, writeFile: refuse };
      return { name, ...calls, sshdEndpoint: refuse, connect: refuse, connectSocket: refuse };
    },
  };
}
