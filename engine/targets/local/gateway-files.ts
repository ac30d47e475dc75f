import type { IngressPorts } from "../../contracts/plan.js";
import type { KeyPair } from "../../contracts/target.js";
import type { ContainerFile } from "./docker.js";
import { SERVICES, type Service } from "./ports.js";

export const GATEWAY_USER = "jump";
export const GATEWAY_PORTS = { ssh: 2222, api: 6443, http: 80, https: 443 };
export const GATEWAY_SOCKETS = "/sockets";

export interface GatewayRoutes {
  /** The addresses of the control-plane nodes, and of the ingress nodes. */
  api: string[];
  ingress: string[];
  /** On those nodes, if they are not the gateway's own. */
  ports?: IngressPorts;
  /** A name that the gateway answers for, inside the lab. */
  name?: { name: string; address: string };
}

const SSHD_CONFIG = `ListenAddress 127.0.0.1
HostKey /etc/gateway/host_key
AuthorizedKeysFile /etc/gateway/authorized_keys
AllowUsers ${GATEWAY_USER}
AuthenticationMethods publickey
PermitTTY no
AllowTcpForwarding local
# Every client seems to come from one address.
PerSourcePenalties no
MaxStartups 100
`;

export function gatewayFiles(routes: GatewayRoutes, keys: { authorized: string; host: KeyPair }): ContainerFile[] {
  return [
    { path: "/etc/gateway/sshd_config", content: SSHD_CONFIG },
    { path: "/etc/gateway/host_key", content: keys.host.privateKey, mode: 0o600 },
    { path: "/etc/gateway/authorized_keys", content: `${keys.authorized}\n` },
    { path: "/etc/gateway/haproxy.cfg", content: haproxyConfig(routes) },
    ...(routes.name ? [{ path: "/etc/dnsmasq.conf", content: dnsmasqConfig(routes.name) }] : []),
  ];
}

/** A refused or silent node is skipped for the next, so the kubeconfig and URL outlive any one node. */
function haproxyConfig(routes: GatewayRoutes): string {
  const on = (addresses: string[], service: Service): string[] =>
    addresses.map((address) => `${address}:${{ ...GATEWAY_PORTS, ...routes.ports }[service]}`);
  const servers = {
    ssh: ["127.0.0.1:22"],
    api: on(routes.api, "api"),
    http: on(routes.ingress, "http"),
    https: on(routes.ingress, "https"),
  };
  return [
    ...["global", "  maxconn 2000", "  nbthread 1"],
    ...["defaults", "  timeout connect 1s", "  timeout client 24h", "  timeout server 24h"],
    ...["  balance roundrobin", "  retries 8", "  option redispatch 1"],
    ...SERVICES.flatMap((service) => [
      `listen ${service}`,
      `  bind :${GATEWAY_PORTS[service]}`,
      `  bind ${GATEWAY_SOCKETS}/${service}`,
      ...servers[service].map((server, index) => `  server node${index} ${server}`),
    ]),
    "",
  ].join("\n");
}

/** `local` keeps a query for the name's IPv6 address from being sent on, or refused. */
function dnsmasqConfig({ name, address }: NonNullable<GatewayRoutes["name"]>): string {
  return `address=/${name}/${address}\nlocal=/${name}/\n`;
}
