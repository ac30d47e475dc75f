import { etcdServer, tellEtcd } from "../../kubernetes/etcd-gateway.js";
import { askEtcd, type EtcdMember } from "../../kubernetes/etcd.js";
import { runsOn } from "../../gates/cluster/etcd-members.js";
import { control, dropping, type Exercise, halting, onNode, portFor, type Stage } from "./exercise.js";

// On loopback, so that etcd dials nobody else.
const NOWHERE = "https://127.0.0.254:2390";
const SAVED_CA = "/var/lib/labwright/exercise/ca.pem";

const SWAP_CA = `set -e
[ -e "$2" ] || install -D -m 600 "$1" "$2"
other=$(openssl req -x509 -newkey rsa:2048 -nodes -keyout /dev/null -subj /CN=kube-ca -days 3650 2>/dev/null)
echo "$other" >"$1"`;

export const etcdExercises: Exercise[] = [
  { id: "etcd-stopped", does: "Stops an etcd member", cause: "etcd.stopped", ...halting("stop", "etcd") },
  {
    id: "etcd-cut-off",
    does: "Cuts an etcd member off from its peers",
    cause: "network.port-blocked",
    needsPeer: true,
    ...dropping((stage) => ["INPUT", "OUTPUT"].map((chain) => ["filter", chain, ...portFor(stage, /etcd peers/)])),
  },
  {
    id: "etcd-no-space",
    does: "Raises a member's NOSPACE alarm",
    cause: "etcd.no-space",
    inject: (stage: Stage) => setAlarm(stage, "ACTIVATE"),
    undo: (stage: Stage) => setAlarm(stage, "DEACTIVATE"),
  },
  {
    id: "etcd-stale-member",
    does: "Adds a member that never comes, as a learner",
    cause: "etcd.stale-member",
    wholeCluster: true,
    inject: (stage: Stage) => tell(stage, "/v3/cluster/member/add", { peerURLs: [NOWHERE], isLearner: true }),
    async undo(stage: Stage) {
      const added = (await members(stage)).find(({ peerURLs }) => peerURLs.includes(NOWHERE));
      if (added) await tell(stage, "/v3/cluster/member/remove", { ID: added.ID });
    },
  },
  {
    id: "etcd-wrong-ca",
    does: "Gives an etcd node another CA",
    cause: "certificates.stale-ca",
    inject: (stage: Stage) => withNewCa(stage, SWAP_CA),
    undo: (stage: Stage) => withNewCa(stage, '[ ! -e "$2" ] || { cat "$2" >"$1" && rm "$2"; }'),
  },
].map((exercise) => ({ area: "etcd", on: "etcd", ...exercise }));

async function withNewCa(stage: Stage, script: string): Promise<void> {
  await onNode(stage, script, stage.distro.connect.layout.caFile, SAVED_CA);
  await control(stage, "stop", "etcd");
  await control(stage, "start", "etcd");
}

async function setAlarm(stage: Stage, action: string): Promise<void> {
  const planned = { node: stage.node.name, address: stage.node.internalAddress };
  const member = (await members(stage)).find((found) => runsOn(found, planned));
  await tell(stage, "/v3/maintenance/alarm", { action, memberID: member?.ID, alarm: "NOSPACE" });
}

async function members({ fleet, node, distro, signal }: Stage): Promise<EtcdMember[]> {
  return (await askEtcd(fleet.hosts.get(node.name), node.internalAddress, distro.connect.etcd, signal)).members;
}

async function tell({ fleet, node, distro, signal }: Stage, path: string, json: object): Promise<void> {
  if ("etcdctl" in distro.connect.etcd) throw new Error("The exercises need etcd's JSON gateway.");
  await tellEtcd(
    await etcdServer(fleet.hosts.get(node.name), node.internalAddress, distro.connect.etcd, signal),
    path,
    json,
    signal,
  );
}
