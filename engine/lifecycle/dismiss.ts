// Takes nodes out of a cluster whose installer would only warn if that went wrong.
import { LabError, messageOf } from "../contracts/error.js";
import { type Context, progress, warn } from "../contracts/events.js";
import type { Departure } from "../distros/distro.js";
import { observeEtcd, runsOn } from "../gates/cluster/etcd-members.js";
import { endOf } from "../host/commands.js";
import { stretch } from "../host/pace.js";
import { poll } from "../host/poll.js";
import { sideBySide } from "../host/side-by-side.js";
import { openApi } from "../kubernetes/api.js";
import { type EtcdAccess, removeMember } from "../kubernetes/etcd.js";
import { isFailure } from "../kubernetes/observation.js";
import { withTools } from "../kubernetes/tools.js";
import type { Fleet } from "../lab/lab.js";

// A few elections, and a start of the API server.
const PATIENCE_SECONDS = 120;
const POLL_MS = 500;
const DRAIN_FLAGS = [
  ...["--ignore-daemonsets", "--delete-emptydir-data", "--force", "--timeout=120s"],
  // The pods of a node that is down never end.
  "--skip-wait-for-delete-timeout=45",
];

export interface Remainder {
  members: Fleet;
  kubeconfig: string;
  etcd: EtcdAccess;
  release(node: string, context: Context): Promise<void>;
}

/** Safe to kill and to repeat. */
export async function dismiss(remainder: Remainder, departures: Departure[], context: Context): Promise<void> {
  const { members, kubeconfig } = remainder;
  const leaving = departures.filter(({ rebuilt }) => !rebuilt).map(({ name }) => name);
  const api = openApi(members, kubeconfig);
  try {
    await persevere("the API", context, () => api.reach(context.signal));
    if (leaving.length > 0) await drain(remainder, leaving, context);
    await leaveEtcd(remainder, departures, context);
    await sideBySide(leaving, (name) => remainder.release(name, context));
    // Last, so that no kubelet is left to register its node again.
    for (const { name } of departures) await persevere("the API", context, () => api.delete(`/api/v1/nodes/${name}`));
  } finally {
    api.close();
  }
}

/** In one call, which closes all of them to new pods before it moves the first. */
async function drain({ members, kubeconfig }: Remainder, nodes: string[], context: Context): Promise<void> {
  progress(context, `draining ${nodes.join(", ")}`);
  const selector = `--selector=kubernetes.io/hostname in (${nodes.join()})`;
  const { exitCode, stderr } = await withTools(members, kubeconfig, ({ kubectl }) =>
    kubectl(["drain", selector, ...DRAIN_FLAGS], context),
  );
  if (exitCode !== 0) warn(context, `Not every pod has left ${nodes.join(", ")}: ${endOf(stderr)}`);
}

/**
 * One member at a time, each only while etcd has a leader. etcd refuses to lose a working member that its quorum needs,
 * so trying each in turn takes out the dead ones first.
 */
async function leaveEtcd({ members, etcd }: Remainder, departures: Departure[], context: Context): Promise<void> {
  const { signal } = context;
  let turn = 0;
  const removeOne = async (): Promise<boolean> => {
    const seen = await observeEtcd(members, etcd, signal);
    const [through] = seen.flatMap(({ view, ...node }) => (isFailure(view) || !view.leader ? [] : { ...node, view }));
    if (!through) throw new Error("it has no leader");
    const left = departures.flatMap(({ name, address }) =>
      through.view.members.filter((member) => runsOn(member, { node: name, address })).map(({ ID }) => ({ name, ID })),
    );
    const next = left[turn++ % left.length];
    if (!next) return false;
    progress(context, `taking ${next.name} out of etcd`);
    await removeMember(members.hosts.get(through.node), through.address, etcd, next.ID, signal);
    return true;
  };
  while (await persevere("etcd", context, removeOne));
}

async function persevere<T>(subject: string, context: Context, attempt: () => Promise<T>): Promise<T> {
  const { signal } = context;
  let problem = "";
  const done = await poll({ seconds: PATIENCE_SECONDS * stretch(), everyMs: POLL_MS, signal }, async () => {
    try {
      return { answer: await attempt() };
    } catch (error) {
      signal.throwIfAborted();
      problem = `${subject}: ${messageOf(error)}`;
      progress(context, `waiting for ${problem}`);
      return undefined;
    }
  });
  if (done) return done.answer;
  const message = `The nodes could not be taken out, because of ${problem}`;
  const fix = "Repair that, and run `labwright up` again. No machine has been removed.";
  throw new LabError({ category: "install", code: "cluster.cannot-dismiss", message, fix });
}
