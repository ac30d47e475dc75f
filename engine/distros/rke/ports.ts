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
  "ingress.extra_args.http-port": "80",
  "ingress.extra_args.https-port": "443",
  "services.kube-api.extra_args.service-node-port-range": "30000-32767",
  "network.options.flannel_backend_port": "8472",
};

/** Undefined if the setting is not a port or a range. */
export function portsAt(settings: Settings, key: keyof typeof PORT_SETTINGS): Ports | undefined {
  const value = valueAt(settings, key.split(".")) || PORT_SETTINGS[key];
  const opening = typeof value === "string" || typeof value === "number" ? toOpening(`${value}`) : undefined;
  return opening && { port: opening.port, ...(opening.lastPort && { lastPort: opening.lastPort }) };
}

export function pluginOf(settings: Settings): string {
  return (valueAt(settings, ["network", "plugin"]) as string | undefined) || "canal";
}

export function portTable(settings: Settings): PortRule[] {
  // A flag wins over rke's own setting.
  const flag = "services.kube-api.extra_args.service-node-port-range";
  const nodePorts = portsAt(
    settings,
    valueAt(settings, flag.split(".")) ? flag : "services.kube-api.service_node_port_range",
  );
  // On the host's network there is no host port, and the controller's own flags decide.
  const ingress = (scheme: "http" | "https"): Ports | undefined =>
    portsAt(settings, isOnHostNetwork(settings) ? `ingress.extra_args.${scheme}-port` : `ingress.${scheme}_port`);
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
    { protocol: "tcp", ...ingress("http"), ...open(["ingress"], "HTTP ingress") },
    { protocol: "tcp", ...ingress("https"), ...open(["ingress"], "HTTPS ingress") },
    ...webhookRules(settings),
    { protocol: "tcp", ...nodePorts, ...open(["nodes"], "NodePorts") },
    { protocol: "udp", ...nodePorts, ...open(["nodes"], "NodePorts") },
    { protocol: "any", on: ["nodes"], from: ["pods"], purpose: "traffic from pods" },
  ];
}

function overlayRules(settings: Settings): PortRule[] {
  const between = (purpose: string): Omit<PortRule, "protocol"> => ({ on: ["nodes"], from: ["nodes"], purpose });
  const flannel = (prefix: string, ports: Ports | undefined): PortRule[] => {
    switch (valueAt(settings, ["network", "options", `${prefix}_backend_type`])) {
      case "host-gw":
        return [];
      case "ipip":
        return [{ protocol: "ipip", ...between("IP-in-IP overlay") }];
      case "wireguard":
        return [{ protocol: "udp", port: 51820, ...between("WireGuard overlay") }];
      case "udp":
        return [{ protocol: "udp", port: 8285, ...ports, ...between("UDP overlay") }];
      default:
        return [{ protocol: "udp", port: 8472, ...ports, ...between("VXLAN overlay") }];
    }
  };
  switch (pluginOf(settings)) {
    case "canal":
      // rke does not hand Canal's flannel the port of its settings.
      return flannel("canal_flannel", undefined);
    case "flannel":
      return flannel("flannel", portsAt(settings, "network.options.flannel_backend_port"));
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
  if (!isOnHostNetwork(settings)) return [];
  return [{ protocol: "tcp", port: 8443, on: ["ingress"], from: ["controlplane"], purpose: "ingress webhook" }];
}

function isOnHostNetwork(settings: Settings): boolean {
  return valueAt(settings, ["ingress", "network_mode"]) === "hostNetwork";
}

/** A sentence for each setting that names a port and moves none. */
export function idlePortSettings(settings: Settings): string[] {
  const instead = (key: string, text: string): string[] =>
    valueAt(settings, key.split(".")) ? [`rke ignores cluster.settings.${key}${text}`] : [];
  const isMoved = String(valueAt(settings, ["network", "options", "canal_flannel_backend_port"])) !== "8472";
  return [
    ...(isMoved
      ? instead("network.options.canal_flannel_backend_port", ". To move the overlay's port, use the plugin flannel.")
      : []),
    ...(isOnHostNetwork(settings) ? ["http", "https"] : []).flatMap((scheme) =>
      instead(`ingress.${scheme}_port`, ` on the host's network. Use ingress.extra_args.${scheme}-port.`),
    ),
  ];
}
