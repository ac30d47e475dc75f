import type { Settings } from "../../contracts/description.js";
import type { PortRule } from "../../contracts/plan.js";

export const API_PORT = 8443;
export const NODE_PORTS = { port: 30000, lastPort: 32767 };

/** The playbooks open the same ports in the same firewalld, and a few more. */
export function portTable(settings: Settings): PortRule[] {
  const vxlan = Number(settings.openshift_sdn_vxlan_port ?? 4789);
  return [
    { protocol: "tcp", port: API_PORT, on: ["controlplane"], from: ["anywhere"], purpose: "API and web console" },
    { protocol: "tcp", port: 8444, on: ["controlplane"], from: ["nodes"], purpose: "controllers" },
    { protocol: "tcp", port: 8053, on: ["controlplane"], from: ["nodes"], purpose: "cluster DNS" },
    { protocol: "udp", port: 8053, on: ["controlplane"], from: ["nodes"], purpose: "cluster DNS" },
    { protocol: "tcp", port: 2379, on: ["etcd"], from: ["etcd", "controlplane"], purpose: "etcd clients" },
    { protocol: "tcp", port: 2380, on: ["etcd"], from: ["etcd"], purpose: "etcd peers" },
    { protocol: "tcp", port: 10250, on: ["nodes"], from: ["nodes"], purpose: "kubelet" },
    { protocol: "tcp", port: 10256, on: ["nodes"], from: ["nodes"], purpose: "proxy health" },
    { protocol: "udp", port: vxlan, on: ["nodes"], from: ["nodes"], purpose: "VXLAN overlay" },
    { protocol: "tcp", port: 80, on: ["ingress"], from: ["anywhere"], purpose: "HTTP ingress" },
    { protocol: "tcp", port: 443, on: ["ingress"], from: ["anywhere"], purpose: "HTTPS ingress" },
    { protocol: "tcp", port: 1936, on: ["ingress"], from: ["nodes"], purpose: "router health" },
    { protocol: "tcp", ...NODE_PORTS, on: ["nodes"], from: ["anywhere"], purpose: "NodePorts" },
    { protocol: "udp", ...NODE_PORTS, on: ["nodes"], from: ["anywhere"], purpose: "NodePorts" },
    { protocol: "any", on: ["nodes"], from: ["pods"], purpose: "traffic from pods" },
  ];
}
