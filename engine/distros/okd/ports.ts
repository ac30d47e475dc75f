import type { PortRule } from "../../contracts/plan.js";

export const API_PORT = 6443;

/** The nodes run no firewall, so this is what the network between them must let through. */
export const PORTS: PortRule[] = [
  { protocol: "tcp", port: API_PORT, on: ["controlplane"], from: ["anywhere"], purpose: "Kubernetes API" },
  { protocol: "tcp", port: 22623, on: ["controlplane"], from: ["nodes"], purpose: "machine config", unprobed: true },
  { protocol: "tcp", port: 2379, on: ["etcd"], from: ["etcd"], purpose: "etcd clients" },
  { protocol: "tcp", port: 2380, on: ["etcd"], from: ["etcd"], purpose: "etcd peers" },
  { protocol: "tcp", port: 10250, on: ["nodes"], from: ["nodes"], purpose: "kubelet" },
  { protocol: "udp", port: 6081, on: ["nodes"], from: ["nodes"], purpose: "Geneve overlay" },
  { protocol: "tcp", port: 80, on: ["ingress"], from: ["anywhere"], purpose: "HTTP ingress" },
  { protocol: "tcp", port: 443, on: ["ingress"], from: ["anywhere"], purpose: "HTTPS ingress" },
  { protocol: "tcp", port: 30000, lastPort: 32767, on: ["nodes"], from: ["anywhere"], purpose: "NodePorts" },
  { protocol: "udp", port: 30000, lastPort: 32767, on: ["nodes"], from: ["anywhere"], purpose: "NodePorts" },
];
