import { expect, test } from "vitest";
import { hostChanges, parseHostState } from "../../support/host-state.js";

const IDLE = {
  sysctl: "kernel.panic = 0\nfs.file-nr = 367\t0\t9\nkernel.random.uuid = a\nnet.ipv4.ip_forward = 0",
  swaps: "Filename\tType\tSize\tUsed\tPriority\n/swapfile\tfile\t1024\t5\t-2\n",
  routes: "default via 192.0.2.1 dev eth0\nfd00::/64 dev eth0 expires 1790sec",
  addresses: "4: eth0    inet 192.0.2.2/24 scope global eth0\\       valid_lft 900sec preferred_lft 900sec",
  iptables: "# Generated at 10:00\n*filter\n:FORWARD DROP [3:120]\n-A INPUT -i lo -j ACCEPT\n-A INPUT -j DROP\nCOMMIT",
  nftables: "table inet own {\n}",
};

const changesAfter = (kind, from, to) => {
  expect(IDLE[kind]).toContain(from);
  return hostChanges(parseHostState(IDLE), parseHostState({ ...IDLE, [kind]: IDLE[kind].replace(from, to) }));
};

test.each([
  ["sysctl", "panic = 0", "panic = 10", ["kernel setting: - kernel.panic = 0", "kernel setting: + kernel.panic = 10"]],
  ["swaps", "/swapfile\tfile\t1024\t5\t-2", "", ["swap: - /swapfile file 1024"]],
  ["routes", "default", "172.28.0.0/24 dev br0\ndefault", ["route: + 172.28.0.0/24 dev br0"]],
  ["addresses", "4:", "5: br0 inet 172.28.0.1/24\n4:", ["address: + 5: br0 inet 172.28.0.1/24"]],
  ["iptables", "FORWARD DROP", "FORWARD ACCEPT", ["iptables: - :FORWARD DROP"]],
  ["iptables", "-A INPUT -i", "-A INPUT -j DROP\n-A INPUT -i", ["iptables: lines were repeated or reordered"]],
  ["nftables", IDLE.nftables, "", ["nftables: - table inet own {", "nftables: - }"]],
])("reports a change in %s: %j", (kind, from, to, expected) => {
  expect(changesAfter(kind, from, to)).toEqual(expected);
});

test.each([
  ["sysctl", "367", "412"],
  ["sysctl", "uuid = a", "uuid = b"],
  ["sysctl", "net.ipv4", "net.bridge.bridge-nf-call-iptables = 1\nnet.ipv4"],
  ["swaps", "\t5\t", "\t77\t"],
  ["routes", "1790sec", "12sec"],
  ["addresses", "valid_lft 900sec", "valid_lft 3sec"],
  ["iptables", "[3:120]", "[9:999]"],
  ["iptables", "10:00", "10:40\n*nat\n:PREROUTING ACCEPT [0:0]\nCOMMIT"],
])("ignores what moves by itself in %s: %j", (kind, from, to) => {
  expect(changesAfter(kind, from, to)).toEqual([]);
});
