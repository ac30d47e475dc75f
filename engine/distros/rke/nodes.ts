import type { Fleet } from "../../contracts/distro.js";
import { LabError } from "../../contracts/error.js";
import { warn, type Context } from "../../contracts/events.js";
import { clusterNodes, type NodePlan } from "../../contracts/plan.js";
import { mustRun } from "../../host/commands.js";
import { caOf, parseRkeState } from "./state.js";

export const CERTIFICATES = "/etc/kubernetes/ssl";
const CA_FILE = `${CERTIFICATES}/kube-ca.pem`;
// kubeadm, K3s and RKE2 use some of the folders that `remove` empties.
const OTHER_INSTALLERS = [
  ...["/etc/kubernetes/pki/ca.crt", "/etc/kubernetes/kubelet.conf"],
  ...["/var/lib/rancher/k3s/agent", "/var/lib/rancher/rke2/agent"],
];

/** rke never replaces a node's certificates, so on a used node it would fail minutes later with a TLS error. */
export async function refuseOtherClusters(
  { plan, hosts }: Fleet,
  identity: string,
  { signal }: Context,
): Promise<void> {
  const ours = caOf(parseRkeState(identity)).trim();
  const lookups = clusterNodes(plan).map(async ({ name }) => {
    const host = hosts.get(name);
    const [ca, { stdout: traces }] = await Promise.all([
      host.readFile(CA_FILE, { signal }),
      host.run(["ls", "-d", ...OTHER_INSTALLERS], { signal }),
    ]);
    const trace = ca && ca.trim() !== ours ? CA_FILE : traces.split("\n")[0];
    return trace ? [{ name, trace }] : [];
  });
  const used = (await Promise.all(lookups)).flat();
  if (used.length === 0) return;
  const where = used.map(({ name, trace }) => `${name} (${trace})`).join(", ");
  throw new LabError({
    category: "preflight",
    code: "rke.other-cluster",
    subject: used.map(({ name }) => name).join(", "),
    message: `Another cluster is installed on ${where}. It was left as it is.`,
    fix: "Use other machines, or remove that cluster with the tool that installed it.",
  });
}

/** A stopped container is not drift: someone may have stopped it on purpose, and the gates will say so. */
export async function missingContainers({ plan, hosts }: Fleet, { signal }: Context): Promise<string[]> {
  const phrases = clusterNodes(plan).map(async (node) => {
    const list = ["docker", "ps", "--all", "--format", "{{.Names}}"];
    const present = await mustRun(hosts.get(node.name), list, { signal, timeoutSeconds: 20 }).catch(() => undefined);
    const missing = containersOf(node).filter((name) => present !== undefined && !present.split("\n").includes(name));
    return missing.length > 0 ? [`${node.name} lacks the containers ${missing.join(", ")}`] : [];
  });
  return (await Promise.all(phrases)).flat();
}

/** The NIC of the internal addresses, if the lab has them. rke would send pod traffic by the default route. */
export async function overlayInterface({ plan, hosts }: Fleet, context: Context): Promise<string | undefined> {
  const nodes = clusterNodes(plan);
  if (nodes.every((node) => node.internalAddress === node.address)) return undefined;
  const lookups = nodes.map(async ({ name, internalAddress }) => {
    const show = ["ip", "-o", "-4", "address", "show", "to", internalAddress];
    return (await mustRun(hosts.get(name), show, { signal: context.signal })).split(/\s+/)[1];
  });
  const names = new Set(await Promise.all(lookups));
  if (names.size === 1) return [...names][0];
  warn(context, "The internal addresses are on NICs of different names, so pod traffic follows the default route.");
  return undefined;
}

function containersOf({ roles }: NodePlan): string[] {
  return [
    ...["kubelet", "kube-proxy"],
    ...(roles.includes("etcd") ? ["etcd"] : []),
    ...(roles.includes("controlplane") ? ["kube-apiserver", "kube-controller-manager", "kube-scheduler"] : []),
  ];
}
