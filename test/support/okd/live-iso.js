// What a host makes of the ISO that the stand-in installer wrote.
import { readFileSync } from "node:fs";
import { quote } from "shlex";

export function readIso(path) {
  const iso = JSON.parse(readFileSync(path, "utf8"));
  const { metadata, baseDomain, platform } = iso.installConfig;
  const { apiVIPs, ingressVIPs } = Object.values(platform)[0];
  return {
    ...iso,
    domain: `${metadata.name}.${baseDomain.replace(/\.$/, "")}`,
    vips: { api: apiVIPs[0], ingress: ingressVIPs[0] },
  };
}

/** The host that has this MAC address. One that the ISO does not list gets no address, since the lab has no DHCP. */
export function hostOf({ agentConfig }, mac) {
  const isOurs = ({ macAddress }) => macAddress.toLowerCase() === mac.toLowerCase();
  const index = (agentConfig.hosts ?? []).findIndex((host) => host.interfaces.some(isOurs));
  const { hostname = "localhost", interfaces = [], networkConfig = {} } = agentConfig.hosts?.[index] ?? {};
  const card = interfaces.find(isOurs)?.name;
  const link = networkConfig.interfaces?.find(({ name, state = "up" }) => name === card && state === "up");
  const { ip: address, "prefix-length": prefixLength } = (link?.ipv4?.enabled && link.ipv4.address?.[0]) || {};
  const route = networkConfig.routes?.config?.find(({ destination }) => destination === "0.0.0.0/0");
  const { server: dns = [], search = [] } = networkConfig["dns-resolver"]?.config ?? {};
  const isRendezvous = address === agentConfig.rendezvousIP;
  const gateway = address && route?.["next-hop-address"];
  return { index, name: hostname, mac, address, prefixLength, gateway, dns, search, isRendezvous };
}

export function liveFiles(iso, host) {
  const settings = {
    MAC: host.mac,
    NAME: host.name,
    ADDRESS: host.address ? `${host.address}/${host.prefixLength}` : "",
    GATEWAY: host.gateway ?? "",
    DNS: host.dns.join(" "),
    SEARCH: host.search.join(" "),
    SSH_KEY: iso.installConfig.sshKey ?? "",
  };
  return {
    "/etc/coreos-host.conf": Object.entries(settings)
      .map(([name, value]) => `${name}=${quote(value)}\n`)
      .join(""),
    ...(host.isRendezvous && {
      "/var/lib/assisted-service/token": { content: iso.watcherToken, mode: 0o600 },
      "/var/lib/assisted-service/clusters.json": "[]",
    }),
  };
}
