// kube-router's policy controller, beside a network plugin that enforces none. Its router and its proxy stay off.
import { readFileSync } from "node:fs";
import type { Plan } from "../contracts/plan.js";
import { packagePath } from "../workstation/paths.js";
import { account, commandOf, fieldVariable, workload, type KubeObject, type Supply } from "./parts.js";

const NAME = "kube-router";

/** Its rules outlive its pods. */
export const REMOVE_RULES = `
for try in $(seq 60); do pgrep -x ${NAME} >/dev/null || break; sleep 1; done
iptables-save -t filter | grep -vE 'KUBE-(ROUTER|POD-FW|NWPLCY)' | iptables-restore`;

export function networkPolicyObjects({ network, ports }: Plan, supply: Supply): KubeObject[] {
  const nodePorts = ports.find(({ purpose }) => purpose === "NodePorts");
  const start = readFileSync(packagePath("probes", "kube-router.sh"), "utf8");
  const container = {
    command: ["sh", "-c", start, NAME, ...commandOf(supply, NAME, `/usr/local/bin/${NAME}`)],
    args: [
      ...[
        "--run-firewall=true",
        "--run-router=false",
        "--run-service-proxy=false",
        "--enable-cni=false",
        "--health-port=0",
      ],
      `--service-cluster-ip-range=${network.services}`,
      `--service-node-port-range=${nodePorts?.port}-${nodePorts?.lastPort}`,
    ],
    env: [fieldVariable("NODE_NAME", "spec.nodeName")],
    // Not privileged, so it cannot set the kernel.
    securityContext: { capabilities: { add: ["NET_ADMIN", "NET_RAW"] } },
    volumeMounts: [{ name: "lock", mountPath: "/run/xtables.lock" }],
  };
  const volumes = [{ name: "lock", hostPath: { path: "/run/xtables.lock", type: "FileOrCreate" } }];
  return [
    ...account(NAME, [
      ["", "namespaces pods services nodes endpoints", "get list watch"],
      ["networking.k8s.io", "networkpolicies", "get list watch"],
      ["discovery.k8s.io", "endpointslices", "get list watch"],
    ]),
    workload("DaemonSet", NAME, supply, { container, volumes, more: { hostNetwork: true } }),
  ];
}
