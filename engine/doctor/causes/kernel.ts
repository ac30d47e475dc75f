import type { Cause, Finding } from "../cause.js";
import { NO_KUBELET, NO_POD_NETWORK, together } from "./effects.js";

const CONTROLLERS = ["cpu", "cpuset", "memory", "pids"];
const NO_KUBELET_START = together(NO_KUBELET, { here: ["service.crashing"], anywhere: ["cluster.not-installed"] });

export const cgroups: Cause = {
  id: "kernel.cgroups",
  area: "kernel",
  title: "A cgroup controller is missing",
  explanation:
    "kubelet needs the cpu, cpuset, memory and pids controllers, under cgroup v1 or v2. Some images turn one off on the kernel's command line.",
  hint: "What does kubelet need from the kernel to limit a pod?",
  proof: "recording",
  hopelessIn: "install",
  leadsTo: NO_KUBELET_START,
  find: ({ nodes }) =>
    nodes.flatMap((node): Finding[] => {
      const has = node.said("cgroups").split(/\s+/);
      const missing = CONTROLLERS.filter((controller) => !has.includes(controller));
      if (missing.length === 0) return [];
      const evidence = [`${node.name} has ${has.join(" ")}`];
      const fix = "On NODES, take `cgroup_disable` off the kernel's command line, or add `cgroup_enable`, and reboot.";
      return [{ nodes: [node.name], problem: `the cgroup controller ${missing.join(", ")} is off`, evidence, fix }];
    }),
};

export const swap: Cause = {
  id: "kernel.swap",
  area: "kernel",
  title: "Swap is on",
  explanation:
    "RKE lets kubelet run with swap unless `fail_swap_on` is set, so this is a warning until kubelet's log refuses it. Swap often returns at a reboot, from /etc/fstab.",
  hint: "What does kubelet's log object to?",
  proof: "recording",
  fixedByBaseline: true,
  leadsTo: NO_KUBELET_START,
  find: ({ nodes }) =>
    nodes
      .filter((node) => node.lines("swap").length > 0)
      .map((node) => {
        const refusal = node.quote("log kubelet", /running with swap on is not supported/i, 1);
        const fix = "On NODES, run `swapoff -a` and take swap out of /etc/fstab.";
        const evidence = [...node.quote("swap", /./), ...refusal];
        return { nodes: [node.name], problem: "swap is on", evidence, fix, warning: refusal.length === 0 };
      }),
};

export const forwardingOff: Cause = {
  ...switchedOff("ipv4/ip_forward", "Run `sysctl -w net.ipv4.ip_forward=1` on NODES, and keep it in /etc/sysctl.d."),
  id: "kernel.forwarding-off",
  title: "IP forwarding is off",
  explanation:
    "The node routes nothing between its pods and the rest, although every port is open. Hardening guides turn it off in /etc/sysctl.conf, which takes effect whenever that is loaded. The network plugin may turn it on again for the next pod, so the fault can come and go.",
  hint: "A node is a router for its pods. What must the kernel allow for that?",
};

export const bridgeFilterOff: Cause = {
  ...switchedOff(
    "bridge/bridge-nf-call-iptables",
    "On NODES, run `modprobe br_netfilter` and `sysctl -w net.bridge.bridge-nf-call-iptables=1`, and keep both for the next boot.",
  ),
  id: "kernel.bridge-filter-off",
  title: "Bridged traffic bypasses iptables",
  explanation:
    "Without br_netfilter, the reply of a Service's pod on the same node is not translated back. So DNS and Services fail only when the pod that answers is a neighbour.",
  hint: "Services are iptables rules. Does traffic between two pods of one node pass them?",
};

function switchedOff(setting: string, fix: string): Omit<Cause, "id" | "title" | "explanation" | "hint"> {
  return {
    area: "kernel",
    fixedByBaseline: true,
    hopelessIn: "gates",
    leadsTo: NO_POD_NETWORK,
    find: ({ nodes }) =>
      nodes
        .filter((node) => !node.said("kernel").includes(`${setting}:1`))
        .map((node) => ({
          nodes: [node.name],
          problem: `net.${setting.replace("/", ".")} is not 1`,
          evidence: node.quote("kernel", /:/),
          fix,
        })),
  };
}
