import type { Objections } from "../../contracts/description.js";
import type { Plan, Size } from "../../contracts/plan.js";
import { macOf } from "../../plan/addresses.js";
import { checkInSubnet, networkChange } from "../../plan/network.js";
import { withDirectHosts } from "../../plan/proxy.js";
import { isAddress, toAddress, toNumber } from "../../spec/ipv4.js";
import { checkOpenShiftRanges } from "../openshift/ranges.js";
import { optionsOf } from "./options.js";
import { API_PORT } from "./ports.js";

/** Below this, the installer's own validation never lets a host start. */
export const ENFORCED: Size = { cpus: 4, memoryMiB: 16384, diskGiB: 100 };
const OVN_RANGES = { "100.64.0.0/16": "OVN's join network", "100.88.0.0/16": "OVN's transit network" };

export function finishPlan(plan: Plan, objections: Objections): Plan {
  checkCompact(plan, objections);
  checkNames(plan, objections);
  checkUnusedKeys(plan, objections);
  checkOpenShiftRanges(plan, OVN_RANGES, objections);
  const { helperOs = "centos-stream-9" } = optionsOf(plan);
  // A node has no address only in a lab that has been refused.
  if (!plan.nodes.every(({ address }) => isAddress(address))) return plan;

  const domain = `${plan.name}.${plan.network.domain}`;
  const vips = planVips(plan, objections);
  const openshift = {
    apiName: `api.${domain}`,
    apiPort: API_PORT,
    appsDomain: `apps.${domain}`,
    console: `https://console-openshift-console.apps.${domain}`,
    vips,
  };
  return {
    ...plan,
    nodes: plan.nodes.map((node) => ({ ...node, mac: node.mac ?? macOf(node) })),
    cluster: { ...plan.cluster, openshift },
    media: { helperOs },
    ...withDirectHosts(plan, [vips.api, vips.ingress]),
  };
}

function planVips(plan: Plan, objections: Objections): { api: string; ingress: string } {
  const { subnet, gateway, dns } = plan.network;
  const last = Math.max(...plan.nodes.map(({ address }) => toNumber(address)));
  const { apiVip = toAddress(last + 1), ingressVip = toAddress(last + 2) } = optionsOf(plan);
  const holders = new Map(plan.nodes.map(({ name, address }) => [address, name]));
  for (const server of dns) holders.set(server, "a name server");
  if (gateway) holders.set(gateway, "the gateway");
  for (const [key, vip] of Object.entries({ apiVip, ingressVip })) {
    const path = ["cluster", key];
    if (subnet) checkInSubnet(vip, subnet, path, objections);
    const message = `${vip} is the address of ${holders.get(vip)}.`;
    if (holders.has(vip))
      objections.refuse({ path, message, fix: "Give each VIP a free address of its own." }, "cluster.apiVip");
    holders.set(vip, "the API's VIP");
  }
  return { api: apiVip, ingress: ingressVip };
}

function checkCompact({ nodes }: Plan, objections: Objections): void {
  if (nodes.length !== 3 || nodes.some(({ roles }) => roles.join() !== "etcd,controlplane,worker")) {
    const message = "A cluster of okd is compact: three nodes, each with the roles etcd, controlplane and worker.";
    objections.refuse(
      { path: ["nodes"], message, fix: "Write three nodes, with no roles." },
      "nodes.roles",
      "cluster.kind",
    );
  }
  for (const [key, field, unit] of [
    ["cpus", "cpus", ""],
    ["memory", "memoryMiB", "MiB"],
    ["disk", "diskGiB", "GiB"],
  ] as const) {
    if (!nodes.some(({ smallest }) => smallest && smallest[field] < ENFORCED[field])) continue;
    const finding = {
      message: "The installer starts on no host that small.",
      fix: `Write at least ${ENFORCED[field]}${unit}.`,
    };
    objections.refuse({ path: ["cluster", "minimum", key], ...finding });
  }
}

function checkNames({ network: { domain, dns, dhcp } }: Plan, objections: Objections): void {
  const refuse = (key: string, message: string, fix: string): void =>
    objections.refuse({ path: ["network", key], message, fix }, "cluster.kind", "target.kind");
  const fix = "Use a zone of your own, such as lab.test, and create the two records that `labwright plan` shows.";
  if (/(^|\.)(nip|sslip)\.io$/.test(domain))
    refuse("domain", `The installer refuses ${domain}, under which every name resolves.`, fix);
  else if (/(^|\.)(\d+\.){3}\d+(\.|$)/.test(domain))
    refuse("domain", "The installer refuses a domain with an address in it.", fix);
  else if (!domain.includes(".")) refuse("domain", "The installer needs a domain of at least two labels.", fix);
  if (dns.length === 0 && !dhcp)
    refuse("dns", "The nodes of okd need a name server.", "Add network.dns, such as [192.0.2.1].");
}

function checkUnusedKeys({ ports, mirrors }: Plan, objections: Objections): void {
  if (ports.some(({ purpose }) => purpose === "firewall.open"))
    objections.warn("firewall.open changes nothing: the nodes of okd run no firewall.");
  if (Object.keys(mirrors).length > 0)
    objections.warn("mirrors changes nothing: the nodes of okd install no packages.");
}

/** All this is written into the ISO, and from there into the cluster. */
export function obstacleBetween(old: Plan, next: Plan): string | undefined {
  const hosts = ({ nodes }: Plan): string => nodes.map(({ name, address, mac }) => `${name} ${address} ${mac}`).join();
  const vips = ({ cluster }: Plan): string => `${cluster.openshift?.vips?.api} ${cluster.openshift?.vips?.ingress}`;
  if (hosts(old) !== hosts(next)) return "change the names or addresses of its nodes";
  if (old.network.dhcp !== next.network.dhcp) return "change network.dhcp";
  return vips(old) === vips(next) ? networkChange(old, next) : "change its VIPs";
}
