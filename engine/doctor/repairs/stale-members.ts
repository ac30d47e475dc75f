import { hex, removeMember } from "../../kubernetes/etcd.js";
import { strangersIn } from "../causes/etcd.js";
import { readEvidence } from "../evidence/seen.js";
import { runsOn } from "../../gates/cluster/etcd-members.js";
import { isFailure } from "../../kubernetes/observation.js";
import { runScript } from "../../host/commands.js";
import { backupPath, BACKUPS, type Case, type Repair } from "./repair.js";

export function staleMemberRepairs({ lab, distro, evidence, diagnosis }: Case): Repair[] {
  const observation = isFailure(evidence.etcd) ? [] : (evidence.etcd ?? []);
  const through = observation.find(({ view }) => !isFailure(view) && view.leader);
  // Where a node of the lab is no member, the stranger may be that node under another address.
  const allAreMembers = observation.every((planned) => {
    return through && !isFailure(through.view) && through.view.members.some((member) => runsOn(member, planned));
  });
  if (!through || !allAreMembers || !diagnosis.causes.some(({ id }) => id === "etcd.stale-member")) return [];
  // The lab file of someone else's cluster may simply lack a node. A member that never started has no name.
  const stale = readEvidence(evidence, strangersIn).found.filter(({ name }) => lab.kubeconfig !== undefined || !name);
  return stale.map(({ ID, peerURLs }) => {
    const backup = backupPath(evidence, `etcd-before-${hex(ID)}.db`);
    return {
      id: "etcd-member",
      nodes: [through.node],
      title: `Remove the member ${hex(ID)} from etcd`,
      details: [`it is at ${peerURLs.join(" ")}, which is no node of the lab`],
      deletes: { what: `the etcd member ${hex(ID)}`, backup },
      async apply({ hosts }, { signal }) {
        const host = hosts.get(through.node);
        const script = `umask 077 && mkdir -p ${BACKUPS} && ${distro.connect.layout.snapshotEtcd(backup, through.address)}`;
        await runScript(host, script, [], { signal, timeoutSeconds: 600 });
        await removeMember(host, through.address, distro.connect.etcd, ID, signal);
      },
    };
  });
}
