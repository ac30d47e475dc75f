// From the hosts of any format to a lab's nodes, and the login that most of them share.
import { countBy, maxBy, omitBy, pickBy } from "es-toolkit";
import type { Settings } from "../contracts/description.js";
import type { Role } from "../contracts/plan.js";
import { dnsLabel, hostName } from "../spec/fields.js";
import { isAddress } from "../spec/ipv4.js";
import type { At, Notes } from "./notes.js";
import { mayBeSecret } from "./secret-signs.js";

export interface FoundLogin {
  user?: string;
  port?: number;
  /** Absent for ssh-agent. */
  keyFile?: string;
}

export interface FoundHost extends FoundLogin {
  /** What the file calls it: a name, a full name or an address. */
  label: string;
  address: string;
  internalAddress?: string;
  roles: Role[];
  labels?: Record<string, string>;
  taints?: string[];
  at(key?: keyof FoundHost): At;
}

export interface ImportedNode extends FoundLogin {
  name: string;
  kubernetesName?: string;
  /** A host name where the file gives no address. */
  address: string;
  internalAddress?: string;
  roles: Role[];
  labels?: Record<string, string>;
  taints?: string[];
}

export interface Placed {
  nodes: ImportedNode[];
  login: FoundLogin;
  /** The one that all full names share. */
  domain?: string;
}

// Rancher's own examples, then the ranges and domains that are reserved for documentation.
const SAMPLES = [
  /^(172\.16\.(22\.12|32\.37|42\.73)|165\.227\.(114\.63|116\.167|127\.226)|1\.2\.3\.4|(\d)(\.\4){3})$/,
  /^(192\.0\.2|198\.51\.100|203\.0\.113)\.|(^|\.)example\.(com|net|org)$/i,
];
const LOGIN_KEYS = ["user", "port", "keyFile"] as const;

export function placeHosts(hosts: FoundHost[], lab: string, notes: Notes): Placed {
  for (const host of hosts) checkHost(host, notes);
  refuseDuplicates(hosts, "address", ({ address, port = 22 }) => `${address.toLowerCase()}:${port}`, notes);
  refuseDuplicates(hosts, "internalAddress", ({ internalAddress }) => internalAddress, notes);
  refuseDuplicates(hosts, "label", ({ label, address }) => (label === address ? "" : label.toLowerCase()), notes);

  const login: FoundLogin = Object.fromEntries(LOGIN_KEYS.map((key) => [key, commonest(hosts, key)]));
  const { names, domain } = nameHosts(hosts, lab);
  const nodes = hosts.map((host, index): ImportedNode => {
    const { address, internalAddress, roles } = host;
    const own = LOGIN_KEYS.filter((key) => host[key] !== login[key]).map((key) => [key, host[key]] as const);
    const node = {
      name: names[index] ?? "",
      address,
      internalAddress,
      roles,
      ...Object.fromEntries(own),
      ...marksOf(host, notes),
    };
    return omitBy(node, (value, key) => !value || (key === "internalAddress" && value === address)) as ImportedNode;
  });
  return { nodes, login: pickBy(login, (value) => value !== undefined && value !== 22), domain };
}

/** Labels and taints. One that may be secret cannot be a reference, so it is left out. */
function marksOf(
  { labels = {}, taints = [], ...host }: FoundHost,
  notes: Notes,
): Pick<ImportedNode, "labels" | "taints"> {
  const isPlain = (key: string, value: string): boolean => {
    if (!mayBeSecret(key, value)) return true;
    notes.leaveOut(`The label or taint ${key}`, "It may be secret.", host.at());
    return false;
  };
  const kept = Object.entries(labels).filter(([key, value]) => isPlain(key, value));
  const keptTaints = taints.filter((text) => isPlain(text.split(/[=:]/)[0] ?? "", /=([^:]*)/.exec(text)?.[1] ?? ""));
  return {
    ...(kept.length > 0 && { labels: Object.fromEntries(kept) }),
    ...(keptTaints.length > 0 && { taints: keptTaints }),
  };
}

/** From a list of `KEY=VALUE`. */
export function labelsOf(pairs: unknown[]): Record<string, string> {
  return Object.fromEntries(pairs.map(String).map((pair) => [pair.split("=")[0] ?? "", pair.replace(/^[^=]*=?/, "")]));
}

/** A DNS label that is as near to `text` as can be. */
export function toLabel(text: string): string {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return plain
    .slice(0, 63)
    .split(/[^a-z0-9]+/)
    .filter(Boolean)
    .join("-");
}

export function toPort(value: unknown, at: At, notes: Notes): number {
  const text = typeof value === "string" ? value : JSON.stringify(value ?? 22);
  if (/^\d{1,5}$/.test(text) && Number(text) > 0 && Number(text) < 65536) return Number(text);
  if (!notes.refusePlaceholder(at, "The port", text))
    notes.refuse(at, "This is no port.", "Write one from 1 to 65535.");
  return 22;
}

export function checkAddress(address: string, at: At, notes: Notes): void {
  if (notes.refusePlaceholder(at, "The address", address)) return;
  if (!isAddress(address) && (/^[\d.]*$/.test(address) || !hostName.safeParse(address.replaceAll("_", "")).success)) {
    const shown = /^[\w.:/ -]{1,60}$/.test(address) ? `"${address}"` : "This";
    notes.refuse(at, `${shown} is neither an IPv4 address nor a host name.`, "Write one such as 10.0.0.11.");
  } else if (SAMPLES.some((sample) => sample.test(address))) {
    const kind = SAMPLES[0]?.test(address) ? `${address} is` : "This is";
    notes.warn(`${kind} a sample address from documentation, and is unlikely to be your machine's.`, at);
  }
}

export function stated(settings: Settings): Settings {
  return pickBy(settings, (value) => value !== undefined);
}

function checkHost(host: FoundHost, notes: Notes): void {
  checkAddress(host.address, host.at("address"), notes);
  if (host.internalAddress && host.internalAddress !== host.address)
    checkAddress(host.internalAddress, host.at("internalAddress"), notes);
  if (host.label !== host.address) notes.refusePlaceholder(host.at("label"), "The name", host.label);
  if (host.user) notes.refusePlaceholder(host.at("user"), "The user", host.user);
  if (host.keyFile) notes.refusePlaceholder(host.at("keyFile"), "The key's path", host.keyFile);
}

function refuseDuplicates(
  hosts: FoundHost[],
  key: "address" | "internalAddress" | "label",
  identify: (host: FoundHost) => string | undefined,
  notes: Notes,
): void {
  const seen = new Map<string, FoundHost>();
  for (const host of hosts) {
    const id = identify(host);
    const first = id ? seen.get(id) : undefined;
    if (id && !first) seen.set(id, host);
    if (!first || !/^[\w.-]+$/.test(String(host[key]))) continue;
    const message = `${host[key]} is a duplicate of the one on line ${first.at(key)().line}.`;
    notes.refuse(host.at(key), message, `Give each host its own ${key === "label" ? "name" : "address"}.`);
  }
}

/** A node cannot go back to ssh-agent from the target's key, so the target has one only if all nodes do. */
function commonest(hosts: FoundHost[], key: keyof FoundLogin): string | number | undefined {
  if (key === "keyFile" && hosts.some(({ keyFile }) => !keyFile)) return undefined;
  const counts = countBy(hosts, (host) => `=${host[key]}`);
  return maxBy(hosts, (host) => counts[`=${host[key]}`] ?? 0)?.[key];
}

function nameHosts(hosts: FoundHost[], lab: string): { names: string[]; domain?: string } {
  const parts = hosts.map(({ label }) => (isAddress(label) ? [] : label.toLowerCase().split(".")));
  const domains = new Set(parts.filter(({ length }) => length > 1).map((words) => words.slice(1).join(".")));
  const [domain] = domains.size === 1 ? domains : [];
  const tidy = (word: string): string => (dnsLabel.safeParse(word).success ? word : toLabel(word));
  const firsts = parts.map(([first = ""]) => tidy(first));
  const uses = countBy(firsts, (name) => `=${name}`);
  const taken = new Set(firsts);
  const names = firsts.map((first, index) => {
    if (first && uses[`=${first}`] === 1) return first;
    let name = toLabel(parts[index]?.join("-") ?? "") || `${lab}-${index + 1}`;
    while (taken.has(name)) name = `${name}-${index + 1}`;
    taken.add(name);
    return name;
  });
  return { names, domain };
}
