import { readEvidence } from "../evidence/seen.js";
import { runScript } from "../../host/commands.js";
import { backupPath, BACKUPS, type Case, type Repair } from "./repair.js";

const CAUSES = ["certificates.stale-ca", "leftovers.cluster"];
// The archive gets its name only once it has been read back.
const BACK_UP = `
set -e; umask 077; backup=$1; shift; mkdir -p ${BACKUPS}
for folder; do shift; [ ! -e "$folder" ] || set -- "$@" "\${folder#/}"; done
tar -C / -czf "$backup.part" "$@" && tar -tzf "$backup.part" >/dev/null && mv "$backup.part" "$backup"`;

/** Never on a lab whose own cluster is installed, and never what another installer made, which we cannot remove whole. */
export function leftoverRepairs({ lab, distro, evidence, diagnosis }: Case): Repair[] {
  const { layout } = distro.connect;
  if (lab.kubeconfig !== undefined || !layout.halt) return [];
  const named = diagnosis.causes
    .flatMap((cause) => [cause, ...cause.consequences])
    .filter(({ id }) => CAUSES.includes(id));
  const { found: used } = readEvidence(evidence, ({ nodes }) =>
    nodes
      .filter((node) => named.some(({ nodes }) => nodes.includes(node.name)))
      .filter((node) => !node.lines("traces").some((path) => layout.otherInstallers.includes(path)))
      .map((node) => ({ name: node.name, plan: node.plan, services: node.dockerRefusal ? [] : node.services })),
  );
  const folders = [layout.certificates, layout.etcdData];
  const backup = backupPath(evidence, "leftovers.tar.gz");
  return used.map(({ name, plan: node, services }) => {
    const running = services.filter(({ state }) => state !== undefined).map((service) => service.name);
    return {
      id: "leftovers",
      nodes: [name],
      title: `Remove the earlier cluster from ${name}`,
      details: running.length > 0 ? [`it still has ${running.join(", ")}`] : [],
      deletes: { what: `its containers, pods and their volumes; ${folders.join(" and ")} are saved`, backup },
      async apply(fleet, context) {
        const [host, options] = [fleet.hosts.get(name), { signal: context.signal, timeoutSeconds: 600 }];
        // The earlier cluster may have given the node other roles.
        const asEtcd = { ...node, roles: ["etcd" as const] };
        const etcd = layout.servicesOn(asEtcd).filter(({ part }) => part === "etcd");
        for (const service of etcd)
          await runScript(host, `${layout.halt?.("stop", service.name)} || true`, [], options);
        await runScript(host, BACK_UP, [backup, ...folders], options);
        await distro.remove({ ...fleet, plan: { ...fleet.plan, nodes: [asEtcd] } }, context);
      },
    };
  });
}
