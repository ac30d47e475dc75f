import ipaddr from "ipaddr.js";
import type { ProxyPlan } from "../contracts/plan.js";
import { reveal } from "./secrets.js";

/** With the credentials, encoded so that the URL is safe between double quotes. For files that only root can read. */
export function proxyUrl({ url, user, password }: ProxyPlan): string {
  const { protocol, hostname, port } = new URL(url);
  const credentials = [user, password && reveal(password)].flatMap((part) => (part ? encodeURIComponent(part) : []));
  // URL drops a default port, and curl would then assume 1080.
  const server = `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
  return `${protocol}//${user ? `${credentials.join(":")}@` : ""}${server}`;
}

/** apt, dnf and older curl know no ranges in NO_PROXY, so it is worked out here for each server that they use. */
export function bypassesProxy(url: string, { noProxy }: ProxyPlan): boolean {
  const { hostname, host } = new URL(url);
  return noProxy.some((entry) => {
    if (ipaddr.IPv4.isValidCIDR(entry)) {
      return (
        ipaddr.IPv4.isValidFourPartDecimal(hostname) && ipaddr.IPv4.parse(hostname).match(ipaddr.IPv4.parseCIDR(entry))
      );
    }
    const domain = entry.toLowerCase().replace(/^\*?\./, "");
    return entry === "*" || host === domain || hostname === domain || hostname.endsWith(`.${domain}`);
  });
}
