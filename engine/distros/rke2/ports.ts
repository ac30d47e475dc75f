import type { Settings } from "../../contracts/description.js";
import { SUPERVISOR, type PortRule } from "../../contracts/plan.js";
import { toOpening } from "../../spec/units.js";
import { listAt, pluginsOf } from "./settings.js";

export const SUPERVISOR_PORT = 9345;

const between = (protocol: "tcp" | "udp", port: number, purpose: string): PortRule => ({
  protocol,
  port,
  on: ["nodes"],
  from: ["nodes"],
  purpose,
});

const PLUGIN_PORTS: Record<string, PortRule[] | undefined> = {
  canal: [between("udp", 8472, "VXLAN overlay"), between("tcp", 9099, "Canal health")],
  flannel: [between("udp", 4789, "VXLAN overlay")],
  calico: [
    between("udp", 4789, "VXLAN overlay"),
    between("tcp", 179, "Calico BGP"),
    between("tcp", 5473, "Calico Typha"),
    { ...between("tcp", 9098, "Calico health"), lastPort: 9099 },
  ],
  cilium: [between("udp", 8472, "VXLAN overlay"), between("tcp", 4240, "Cilium health")],
};

/** Undefined if the setting is not a range. */
export function nodePortsOf(settings: Settings): Pick<PortRule, "port" | "lastPort"> | undefined {
  // A flag wins over RKE2's own setting.
  const flags = listAt(settings, "kube-apiserver-arg").flatMap(
    (flag) => /^-*service-node-port-range=(.*)/.exec(String(flag))?.[1] ?? [],
  );
  const range = flags.at(-1) ?? settings["service-node-port-range"] ?? "30000-32767";
  const opening = typeof range === "string" ? toOpening(range) : undefined;
  return opening?.lastPort ? { port: opening.port, lastPort: opening.lastPort } : undefined;
}

export function portTable(settings: Settings): PortRule[] {
  const open = (on: PortRule["on"], purpose: string): Omit<PortRule, "protocol"> => ({
    on,
    from: ["anywhere"],
    purpose,
  });
  const when = (key: string, rule: PortRule): PortRule[] => (settings[key] ? [rule] : []);
  const nodePorts = nodePortsOf(settings);
  return [
    { protocol: "tcp", port: 6443, ...open(["controlplane"], "Kubernetes API") },
    { ...between("tcp", SUPERVISOR_PORT, SUPERVISOR), on: ["etcd", "controlplane"] },
    { protocol: "tcp", port: 2379, on: ["etcd"], from: ["etcd", "controlplane"], purpose: "etcd clients" },
    { protocol: "tcp", port: 2380, on: ["etcd"], from: ["etcd"], purpose: "etcd peers" },
    ...when("etcd-expose-metrics", { ...between("tcp", 2381, "etcd metrics"), on: ["etcd"] }),
    between("tcp", 10250, "kubelet"),
    ...pluginsOf(settings).flatMap((plugin) => PLUGIN_PORTS[plugin] ?? []),
    ...when("embedded-registry", between("tcp", 5001, "image sharing")),
    { protocol: "tcp", port: 80, ...open(["ingress"], "HTTP ingress") },
    { protocol: "tcp", port: 443, ...open(["ingress"], "HTTPS ingress") },
    { protocol: "tcp", ...nodePorts, ...open(["nodes"], "NodePorts") },
    { protocol: "udp", ...nodePorts, ...open(["nodes"], "NodePorts") },
    { protocol: "any", on: ["nodes"], from: ["pods"], purpose: "traffic from pods" },
  ];
}
