import { readFileSync } from "node:fs";
import { execaSync } from "execa";

// The kernel moves these by itself.
const COUNTERS = [
  /^fs\.(aio-nr|dentry-state|file-nr|inode-nr|inode-state|pipe-keep|quota\.)/,
  /^kernel\.(hung_task_(detect_count|warnings)|ns_last_pid|perf_event_max_sample_rate|pty\.nr|random\.(uuid|entropy_avail)|sched_domain\.)/,
  /^net\.(ipv4\.tcp_fastopen_key|netfilter\.nf_conntrack_count)/,
];
// Comments, and the empty tables that appear when a module is loaded.
const NOT_A_RULE = /^(#|\*|COMMIT$|:[A-Z]+ ACCEPT )/;
const FIREWALL_DUMPS = ["iptables-nft-save", "ip6tables-nft-save", "iptables-legacy-save", "ip6tables-legacy-save"];

/** All that a guest could change here by mistake, since it shares this kernel. Needs root. */
export function recordHostState() {
  const run = (...command) => execaSync(command[0], command.slice(1)).stdout;
  return parseHostState({
    sysctl: run("sysctl", "--all"),
    swaps: readFileSync("/proc/swaps", "utf8"),
    routes: ["-4", "-6"].map((family) => run("ip", family, "route", "show", "table", "all")).join("\n"),
    addresses: run("ip", "-oneline", "address"),
    iptables: FIREWALL_DUMPS.map((program) => run(program)).join("\n"),
    nftables: run("nft", "--stateless", "list", "ruleset"),
  });
}

/** From the programs' output to lines that stay the same on an idle machine. */
export function parseHostState({ sysctl, swaps, routes, addresses, iptables, nftables }) {
  const isSetting = (line) => /^(kernel|vm|fs|net)\./.test(line) && !COUNTERS.some((counter) => counter.test(line));
  const timeless = (line) => line.replace(/ (expires|valid_lft|preferred_lft) \d+sec/g, "");
  return {
    "kernel setting": linesOf(sysctl).filter(isSetting),
    swap: linesOf(swaps)
      .slice(1)
      .map((line) => line.split(" ", 3).join(" ")),
    route: linesOf(routes).map(timeless),
    address: linesOf(addresses).map(timeless),
    iptables: linesOf(iptables)
      .filter((line) => !NOT_A_RULE.test(line))
      .map((line) => line.replace(/ \[\d+:\d+\]$/, "")),
    nftables: linesOf(nftables),
  };
}

/** A line for each difference. */
export function hostChanges(before, after) {
  // A module that loads brings new settings with it, and that changes none.
  const nameOf = (line) => line.split(" ")[0];
  const known = new Set(before["kernel setting"].map(nameOf));
  const comparable = { ...after, "kernel setting": after["kernel setting"].filter((line) => known.has(nameOf(line))) };

  return Object.entries(before).flatMap(([kind, was]) => {
    const is = comparable[kind];
    if (was.join("\n") === is.join("\n")) return [];
    const changes = [
      ...was.filter((line) => !is.includes(line)).map((line) => `${kind}: - ${line}`),
      ...is.filter((line) => !was.includes(line)).map((line) => `${kind}: + ${line}`),
    ];
    return changes.length > 0 ? changes : [`${kind}: lines were repeated or reordered`];
  });
}

function linesOf(text) {
  return text
    .split("\n")
    .map((line) => line.trim().replace(/\s+/g, " "))
    .filter(Boolean);
}
