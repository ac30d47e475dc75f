import ipaddr from "ipaddr.js";
import { words } from "../shell.js";
import type { Rule } from "./rules.js";

export interface Zone {
  name: string;
  target: string;
  interfaces: string[];
  sources: string[];
  richRules: string[];
}

/** Reads `firewall-cmd --list-all-zones`. */
export function parseZones(listing: string): Zone[] {
  return listing
    .split(/^(?=\S)/m)
    .filter((section) => /^\s+target:/m.test(section))
    .map((section) => {
      const field = (name: string): string[] => words(new RegExp(`^ +${name}:(.*)`, "m").exec(section)?.[1] ?? "");
      return {
        name: words(section)[0] ?? "",
        target: field("target").join(),
        interfaces: field("interfaces"),
        sources: field("sources"),
        richRules: [...section.matchAll(/^\s+(rule .*\S)/gm)].map(([, rule = ""]) => rule),
      };
    });
}

/** Spelt as firewalld prints it. */
export function richRule({ protocol, ports, source }: Rule): string {
  const from = source ? ` family="ipv4" source address="${source}"` : "";
  if (ports) return `rule${from} port port="${ports}" protocol="${protocol}" accept`;
  if (protocol === "any") return `rule${from || ' family="ipv4" source address="0.0.0.0/0"'} accept`;
  return `rule${from} protocol value="${protocol === "ipip" ? "4" : protocol}" accept`;
}

/** The devices that hold any of the addresses, from `ip -o address`. */
export function devicesWith(addresses: string[], listing: string): string[] {
  const rows = [...listing.matchAll(/^\d+: ([^\s@]+)\S*\s+inet6? ([^\s/]+)/gm)];
  return [...new Set(rows.flatMap(([, device = "", address = ""]) => (addresses.includes(address) ? device : [])))];
}

export function zoneOfDevice(device: string, zones: Zone[], defaultZone: string): string {
  return zones.find(({ interfaces }) => interfaces.includes(device))?.name ?? defaultZone;
}

/** A zone that names a source takes that source's packets, whatever device they arrive on. */
export function zonesOfSources(addresses: string[], zones: Zone[]): string[] {
  const covers = (source: string): boolean => {
    const range = source.includes("/") ? source : `${source}/32`;
    if (!ipaddr.IPv4.isValidCIDR(range)) return false;
    return addresses.some((address) => ipaddr.IPv4.parse(address).match(ipaddr.IPv4.parseCIDR(range)));
  };
  return zones.filter(({ target, sources }) => target !== "ACCEPT" && sources.some(covers)).map(({ name }) => name);
}
