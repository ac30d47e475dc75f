import type { Host } from "../contracts/host.js";
import { runScript } from "../host/commands.js";
import { askGateway, type EtcdGateway, etcdServer, type EtcdView, tellEtcd } from "./etcd-gateway.js";
import { askEtcdctl } from "./etcdctl.js";

/** `etcdctl` starts a script that asks the node's own member, at that address, with version 3 of the API. */
export type EtcdAccess = EtcdGateway | { etcdctl(address: string): string };

export type { EtcdMember, EtcdView } from "./etcd-gateway.js";

/** Asks the member on `host`, in the way that its distro offers. */
export function askEtcd(host: Host, address: string, access: EtcdAccess, signal: AbortSignal): Promise<EtcdView> {
  return "etcdctl" in access
    ? askEtcdctl(host, access.etcdctl(address), signal)
    : askGateway(host, address, access, signal);
}

export async function removeMember(
  host: Host,
  address: string,
  access: EtcdAccess,
  ID: string,
  signal: AbortSignal,
): Promise<void> {
  if ("etcdctl" in access) await runScript(host, `${access.etcdctl(address)} member remove ${hex(ID)}`, [], { signal });
  else await tellEtcd(await etcdServer(host, address, access, signal), "/v3/cluster/member/remove", { ID }, signal);
}

/** As etcd's log and etcdctl write IDs. */
export function hex(id: string): string {
  return BigInt(id).toString(16);
}
