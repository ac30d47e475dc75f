import { uniq } from "es-toolkit";
import type { Cause, Finding } from "../cause.js";
import type { SeenNode } from "../evidence/seen.js";
import { NO_NODE } from "./effects.js";

export const down: Cause = {
  id: "docker.down",
  area: "docker",
  title: "Docker does not run",
  explanation:
    "`docker info` fails, even for root. Every part of an RKE cluster is a Docker container, so the whole node is lost with it.",
  hint: "What runs the cluster's services on each node?",
  fixedByBaseline: true,
  leadsTo: NO_NODE,
  find: ({ nodes }) =>
    nodes.flatMap(({ name, dockerRefusal }): Finding[] => {
      if (dockerRefusal === undefined) return [];
      const fix =
        "On NODES, install Docker or run `systemctl restart docker`, and read `journalctl -u docker` if that fails.";
      return [{ nodes: [name], problem: "Docker does not answer", evidence: [`${name}: ${dockerRefusal}`], fix }];
    }),
};

export const snap: Cause = {
  id: "docker.snap",
  area: "docker",
  title: "Docker is a snap",
  explanation:
    "Ubuntu's installer offers it. Its confinement keeps containers from the host's folders, so etcd fails with `read-only file system`.",
  hint: "Where did Docker come from?",
  proof: "recording",
  hopelessIn: "install",
  leadsTo: NO_NODE,
  find: ({ nodes }) =>
    withDocker(nodes)
      .filter((node) => node.docker("DockerRootDir")?.startsWith("/var/snap/"))
      .map((node) => ({
        nodes: [node.name],
        problem: "Docker is installed as a snap",
        evidence: node.quote("docker", /^DockerRootDir/),
        fix: "Run `snap remove docker` on NODES, and install Docker from packages.",
      })),
};

export const version: Cause = {
  id: "docker.version",
  area: "docker",
  title: "Docker's version does not fit",
  explanation:
    "rke refuses a Docker series that its Kubernetes version does not list. Versions that differ between nodes are a warning, and so is any version under a cluster that already runs.",
  hint: "Compare `docker version` on the nodes.",
  proof: "recording",
  fixedByBaseline: true,
  find({ nodes, lab, purpose }, { product = "Kubernetes" }) {
    const found = withDocker(nodes).map((node) => ({ name: node.name, version: node.docker("ServerVersion") ?? "" }));
    const evidence = found.map(({ name, version }) => `${name} has Docker ${version}`);
    const fix = `Install Docker ${lab.docker ?? "of one version"} on NODES, and hold it.`;
    const unfit = found.filter(({ version }) => lab.dockerSeries?.every((series) => !version.startsWith(`${series}.`)));
    if (unfit.length > 0) {
      const problem = `${product} ${lab.version} does not accept this Docker`;
      return [{ nodes: unfit.map(({ name }) => name), problem, evidence, fix, warning: purpose === "doctor" }];
    }
    if (uniq(found.map(({ version }) => version)).length <= 1) return [];
    return [
      { nodes: found.map(({ name }) => name), problem: "the Docker versions differ", evidence, fix, warning: true },
    ];
  },
};

export const socket: Cause = {
  id: "docker.socket",
  area: "docker",
  title: "The SSH user may not use Docker",
  explanation:
    "rke opens Docker's socket as the user who logs in, and never uses sudo. It reports `Can't retrieve Docker Info` or `ssh: rejected`.",
  hint: "Does `docker ps` work without sudo?",
  fixedByBaseline: true,
  leadsTo: { here: ["ssh.forwarding"], anywhere: ["cluster.not-installed"] },
  find: ({ nodes }) =>
    withDocker(nodes)
      .filter((node) => node.lines("socket").at(-1) === "unusable")
      .map((node) => ({
        nodes: [node.name],
        problem: `the user ${node.user} cannot open Docker's socket`,
        evidence: node.quote("socket", /^uid=|^the socket/),
        fix: `Run \`usermod -aG docker ${node.user}\` on NODES, and check that the socket belongs to that group.`,
      })),
};

export const forwarding: Cause = {
  id: "ssh.forwarding",
  area: "sshd",
  title: "sshd forbids forwarding",
  explanation:
    "Logging in works, but rke's tunnels to Docker's socket and to ports do not. A hardened sshd turns them off, and CentOS 7's refuses sockets to root.",
  hint: "Logging in is not all that the installer asks of sshd.",
  fixedByBaseline: true,
  leadsTo: NO_NODE,
  find: ({ nodes }) =>
    nodes.flatMap((node): Finding[] => {
      const toDocker = (): string | undefined => node.refusal("its tunnel to Docker", ({ tunnels }) => tunnels?.docker);
      const refusal =
        node.refusal("its tunnels", ({ tunnels }) => tunnels?.port) ??
        (node.wasAsked("docker") && node.dockerRefusal === undefined ? toDocker() : undefined);
      if (refusal === undefined) return [];
      const fix =
        "On NODES, set `AllowTcpForwarding yes` and `AllowStreamLocalForwarding yes` for sshd, and log in as a user other than root.";
      return [{ nodes: [node.name], problem: "SSH opens no tunnel", evidence: [refusal], fix }];
    }),
};

/** The others are `docker.down`. */
export function withDocker(nodes: SeenNode[]): SeenNode[] {
  return nodes.filter(({ dockerRefusal }) => dockerRefusal === undefined);
}
