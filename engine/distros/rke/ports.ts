import type { Settings } from "../../contracts/description.js";
import type { PortRule } from "../../contracts/plan.js";
import { valueAt } from "../../spec/paths.js";
import { toOpening } from "../../spec/units.js";

type Ports = Pick<PortRule, "port" | "lastPort">;

/** The settings that move a port, each with rke's default. */
export const PORT_SETTINGS = {
  "services.kube-api.service_node_port_range": "30000-32767",
  "ingress.http_port": "80",
  "ingress.https_port": "443",
  "network.options.canal_flannel_backend_port": "8472",
  "network.options.flannel_backend_port": "8472",
};

/** Undefined if the setting is not a port or a range. */
export function portsAt(settings: Settings, key: keyof typeof PORT_SETTINGS): Ports | undefined {
  const value = valueAt(settings, key.split(".")) || PORT_SETTINGS[key];
  const opening = typeof value === "string" || typeof value === "number" ? toOpening(`${value}`) : undefined;
  return opening && { port: opening.port, ...(opening.lastPort && { lastPort: opening.lastPort }) };
}

export function portTable(settings: Settings): PortRule[] {
  const nodePorts = portsAt(settings, "services.kube-api.service_node_port_range");
  const open = (on: PortRule["on"], purpose: string): Omit<PortRule, "protocol"> => ({
    on,
    from: ["anywhere"],
    purpose,
  });
  return [
    { protocol: "tcp", port: 6443, ...open(["controlplane"], "Kubernetes API") },
    { protocol: "tcp", port: 2379, on: ["etcd"], from: ["etcd", "controlplane"], purpose: "etcd clients" },
    { protocol: "tcp", port: 2380, on: ["etcd"], from: ["etcd"], purpose: "etcd peers" },
    { protocol: "tcp", port: 10250, on: ["nodes"], from: ["nodes"], purpose: "kubelet" },
    ...overlayRules(settings),
    { protocol: "tcp", ...portsAt(settings, "ingress.http_port"), ...open(["ingress"], "HTTP ingress") },
    { protocol: "tcp", ...portsAt(settings, "ingress.https_port"), ...open(["ingress"], "HTTPS ingress") },
    ...webhookRules(settings),
    { protocol: "tcp", ...nodePorts, ...open(["nodes"], "NodePorts") },
    { protocol: "udp", ...nodePorts, ...open(["nodes"], "NodePorts") },
    { protocol: "any", on: ["nodes"], from: ["pods"], purpose: "traffic from pods" },
  ];
}

function overlayRules(settings: Settings): PortRule[] {
  const between = (purpose: string): Omit<PortRule, "protocol"> => ({ on: ["nodes"], from: ["nodes"], purpose });
  const vxlan = (prefix: "canal_flannel" | "flannel"): PortRule[] =>
    valueAt(settings, ["network", "options", `${prefix}_backend_type`]) === "host-gw"
      ? []
      : [
          {
            protocol: "udp",
            ...portsAt(settings, `network.options.${prefix}_backend_port`),
            ...between("VXLAN overlay"),
          },
        ];
  switch (valueAt(settings, ["network", "plugin"]) || "canal") {
    case "canal":
      return vxlan("canal_flannel");
    case "flannel":
      return vxlan("flannel");
    case "calico":
      return [
        { protocol: "tcp", port: 179, ...between("Calico BGP") },
        { protocol: "ipip", ...between("Calico overlay") },
      ];
    case "weave":
      return [
        { protocol: "tcp", port: 6783, ...between("Weave control") },
        { protocol: "udp", port: 6783, lastPort: 6784, ...between("Weave overlay") },
      ];
    default:
      return [];
  }
}

/** On the host network, the API server reaches the controller's admission webhook at the node's own address. */
function webhookRules(settings: Settings): PortRule[] {
  if (valueAt(settings, ["ingress", "network_mode"]) !== "hostNetwork") return [];
  return [{ protocol: "tcp", port: 8443, on: ["ingress"], from: ["controlplane"], purpose: "ingress webhook" }];
}
