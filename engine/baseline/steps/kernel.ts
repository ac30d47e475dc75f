import type { Step } from "../../contracts/step.js";
import { ownFile } from "../blocks.js";
import { declaredStep, type Condition } from "../declared-step.js";
import type { Subject } from "../subject.js";

// Each with a test that also holds where the module is built into the kernel.
const MODULES = { overlay: "grep -qw overlay /proc/filesystems", br_netfilter: "[ -d /proc/sys/net/bridge ]" };
// Each belongs to a network namespace, so a container may set it too.
const SWITCHED_ON = [
  "net.ipv4.ip_forward",
  "net.bridge.bridge-nf-call-iptables",
  "net.bridge.bridge-nf-call-ip6tables",
];

const procPath = (name: string): string => `/proc/sys/${name.replaceAll(".", "/")}`;

const sysctls: Condition[] = SWITCHED_ON.map((name) => ({
  test: `grep -qx 1 ${procPath(name)}`,
  drift: `${name} is not 1`,
  repair: `echo 1 >${procPath(name)}`,
}));

export function kernelStep({ facts }: Subject): Step {
  return facts.container ? sharedKernelStep() : ownKernelStep();
}

function ownKernelStep(): Step {
  return declaredStep({
    id: "kernel",
    purpose: "load the kernel modules and settings",
    files: [
      { path: "/etc/modules-load.d/labwright.conf", content: ownFile(Object.keys(MODULES)) },
      // Sorts after 99-sysctl.conf, where hardening guides turn forwarding off.
      { path: "/etc/sysctl.d/99-zz-labwright.conf", content: ownFile(SWITCHED_ON.map((name) => `${name} = 1`)) },
    ],
    conditions: [
      ...Object.entries(MODULES).map(([name, test]) => ({
        test,
        drift: `the module ${name} is not loaded`,
        repair: `modprobe ${name}`,
      })),
      ...sysctls,
    ],
  });
}

/** systemd-sysctl would also apply the system's global settings to the host, so tmpfiles.d restores ours at boot. */
function sharedKernelStep(): Step {
  return declaredStep({
    id: "kernel",
    purpose: "set up bridge filtering and forwarding",
    fix: "This node is a container. Run `sudo modprobe br_netfilter` on the machine that hosts it, and see that the container may write to /proc/sys/net.",
    files: [
      {
        path: "/etc/tmpfiles.d/labwright.conf",
        content: ownFile(SWITCHED_ON.map((name) => `w ${procPath(name)} - - - - 1`)),
      },
    ],
    conditions: [
      {
        test: MODULES.br_netfilter,
        drift: "the module br_netfilter is not loaded",
        repair: "echo 'the kernel module br_netfilter is not loaded' >&2; exit 1",
      },
      ...sysctls,
    ],
  });
}

/** Rancher's container has only the legacy iptables, and cannot load their modules from inside. */
export function legacyTablesStep({ plan, node, facts }: Subject): Step | undefined {
  if (facts.container || plan.addons?.rancher?.node !== node.name) return undefined;
  const modules = ["iptable_filter", "iptable_nat", "iptable_mangle"];
  return declaredStep({
    id: "legacy-tables",
    purpose: "load the modules that Rancher's container needs",
    files: [{ path: "/etc/modules-load.d/labwright-rancher.conf", content: ownFile(modules) }],
    conditions: modules.map((name) => ({
      // A dry run prints nothing for a module that is loaded, built in, or not to be had.
      test: `[ -z "$(modprobe --dry-run --verbose ${name} 2>/dev/null)" ]`,
      drift: `the module ${name} is not loaded`,
      repair: `modprobe ${name}`,
    })),
  });
}

export function swapStep({ facts }: Subject): Step | undefined {
  if (facts.container) return undefined;
  return declaredStep({
    id: "swap",
    purpose: "turn swap off",
    files: [{ path: "/etc/fstab", content: withoutSwap }],
    conditions: [
      {
        // systemd also finds swap partitions and zram without fstab.
        test: `[ "$(readlink /etc/systemd/system/swap.target)" = /dev/null ]`,
        drift: "swap may come back at boot",
        repair: "systemctl mask swap.target",
      },
      { test: "! grep -q ^/ /proc/swaps", drift: "swap is on", repair: "swapoff -a" },
    ],
  });
}

export function withoutSwap(fstab: string): string {
  return fstab.replace(/^[ \t]*[^#\s]\S*[ \t]+\S+[ \t]+swap(?=\s|$)/gm, "# Turned off by Labwright: $&");
}
