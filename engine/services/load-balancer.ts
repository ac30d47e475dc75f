// A small controller of ours hands out the addresses, and kube-proxy serves them. kube-vip announces those of a range.
import { readFileSync } from "node:fs";
import type { Plan } from "../contracts/plan.js";
import { CONFINED, runAs } from "../gates/probe/manifests.js";
import { packagePath } from "../workstation/paths.js";
import { account, fieldVariable, workload, type KubeObject, type Supply } from "./parts.js";
import { imageOf } from "./plan.js";

const NAME = "load-balancer";
// Where the nodes' own services listen on loopback and beyond, besides the ports of the table.
const OF_NODES = [{ protocol: "tcp", port: 10248, lastPort: 10259, purpose: "Kubernetes" }];

export function loadBalancerObjects(plan: Plan, { image, onNodes }: Supply): KubeObject[] {
  const { addresses } = plan.services ?? {};
  const taken = [...plan.ports.filter(({ port, purpose }) => port && purpose !== "firewall.open"), ...OF_NODES].map(
    ({ protocol, port, lastPort = port, purpose }) => [protocol.toUpperCase(), port, lastPort, purpose],
  );
  // Without an image of Python, it runs the node's.
  const folders: Record<string, string> = onNodes ? { usr: "/usr", lib: "/usr/lib", lib64: "/usr/lib64" } : {};
  const script = readFileSync(packagePath("probes", "load-balancer.py"), "utf8");
  const container = {
    command: ["python3", "-u", "-c", script, JSON.stringify({ taken, addresses })],
    securityContext: CONFINED,
    volumeMounts: Object.keys(folders).map((name) => ({ name, mountPath: `/${name}`, readOnly: true })),
  };
  const volumes = Object.entries(folders).map(([name, path]) => ({
    name,
    hostPath: { path, type: "DirectoryOrCreate" },
  }));
  return [
    ...account(NAME, [
      ["", "services", "list watch patch"],
      ["", "services/status", "patch"],
      ["", "nodes", "list"],
      ["", "events", "create"],
    ]),
    workload("Deployment", NAME, { image }, { container, volumes, more: { securityContext: runAs() } }),
    ...(addresses ? announcer(plan) : []),
  ];
}

function announcer(plan: Plan): KubeObject[] {
  const settings = { vip_arp: "true", svc_enable: "true", vip_leaderelection: "true", prometheus_server: "" };
  const container = {
    args: ["manager"],
    env: [
      fieldVariable("vip_nodename", "spec.nodeName"),
      ...Object.entries(settings).map(([name, value]) => ({ name, value })),
    ],
    securityContext: { capabilities: { add: ["NET_ADMIN", "NET_RAW"] } },
  };
  return [
    ...account("kube-vip", [
      ["", "services services/status endpoints nodes", "get list watch update patch"],
      ["coordination.k8s.io", "leases", "get list watch create update"],
      ["discovery.k8s.io", "endpointslices", "get list watch"],
    ]),
    workload(
      "DaemonSet",
      "kube-vip",
      { image: imageOf(plan, "addresses") },
      { container, more: { hostNetwork: true } },
    ),
  ];
}
