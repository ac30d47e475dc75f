import { mapValues } from "es-toolkit";
import type { Host } from "../../contracts/host.js";
import type { NodeLayout } from "../../contracts/node-layout.js";
import type { NodePlan } from "../../contracts/plan.js";
import { callAgent } from "../evidence/agent.js";
import { partSchema, type Part } from "./description.js";
import { mayHoldSecret, veiled } from "./secrecy.js";

/** Shell patterns, and a folder stands for all in it. */
const FILES = {
  /** Their content changes by itself. */
  present: [
    ...["/run/containerd/containerd.sock", "/run/docker.sock", "/etc/cni/net.d/calico-kubeconfig"],
    "/var/lib/kubelet/pki/kubelet-*-current.pem",
  ],
  hashed: ["/etc", "/opt/cni/bin", "/usr/local/*bin", "/run/flannel", "/var/lib/kubelet/config.yaml"],
  /** Too many to read each time. */
  stamped: [
    ...["/usr/*bin", "/usr/libexec/docker", "/usr/lib/systemd/system/*.s*", "/usr/lib/*-linux-gnu/*.so.*"],
    ...["/usr/lib/*-linux-gnu/xtables", "/usr/lib64/*.so.*", "/usr/lib64/xtables"],
  ],
  ignored: [
    ...["*.lock", "*.swp", "*~", "*-", "*.cache", "*/.labwright.*", "/etc/.updated", "/etc/mtab", "/etc/adjtime"],
    ...[
      "/etc/selinux/*/*",
      "/etc/lvm",
      "/etc/kubernetes/.tmp",
      "/etc/kubernetes/static-pod-resources",
      "/etc/vmware-tools",
    ],
    ...["/etc/ufw/*.rules.*", "/etc/udev/hwdb.bin", "/etc/docker/key.json"],
  ],
  /** Settings, whose content tells which line has changed, and lets that be undone. */
  held: [
    ...[
      "/etc/docker/daemon.json",
      "/etc/containerd/*.toml",
      "/etc/cni/net.d/*.conf*",
      "/run/flannel/*",
      "/etc/crictl.yaml",
    ],
    ...["/etc/hosts", "/etc/hostname", "/etc/resolv.conf", "/etc/nsswitch.conf", "/etc/fstab", "/etc/ssh/sshd_config*"],
    ...["/etc/sysctl.*", "/etc/modules-load.d/*", "/etc/modprobe.d/*", "/etc/systemd/*.conf", "/etc/default/ufw"],
  ],
};
const UNITS = ["containerd.service", "docker.service", "docker.socket", "ssh.service", "sshd.service"];

export async function describeNode(
  { host, node, layout, withFlaws }: { host: Host; node: NodePlan; layout: NodeLayout; withFlaws: boolean },
  signal: AbortSignal,
): Promise<Part> {
  const services = layout.servicesOn(node).map(({ name }) => name);
  const request = {
    ...FILES,
    present: [...FILES.present, `${layout.etcdData}/member/snap/db`, ...(layout.files?.renewed ?? [])],
    hashed: [...FILES.hashed, ...(layout.files?.fixed ?? [])],
    units: [...UNITS, ...services.map((name) => `${name}.service`)],
    docker: layout.docker !== undefined,
    certificates: layout.certificates,
    ...{ services, withFlaws },
  };
  const { items, unseen } = partSchema.parse(await callAgent(host, request, signal, "describe.py"));
  const kept = mapValues(items, ({ text, lines, ...item }) => ({
    ...item,
    lines: lines?.map(veiled),
    text: text === undefined || mayHoldSecret(text) ? undefined : text,
  }));
  return { items: kept, unseen };
}
