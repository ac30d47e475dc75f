import type Docker from "dockerode";
import type { Mark } from "../../contracts/target.js";
import { labelsOf, nameOf, unlessMissing } from "./docker.js";

export function wireName(mark: Mark): string {
  return nameOf(mark, "wire");
}

/** A bridge on which the workstation has no address and no route. Guests bring their own addresses, as VMs do. */
export function ensureWire(docker: Docker, mark: Mark): Promise<string> {
  return ensureNetwork(docker, wireName(mark), mark, {
    "com.docker.network.bridge.inhibit_ipv4": "true",
    "com.docker.network.bridge.enable_ip_masquerade": "false",
  });
}

/** The gateway's way out. Docker routes and publishes through the network whose name sorts first, as this one's does. */
export function ensureUplink(docker: Docker, mark: Mark): Promise<string> {
  return ensureNetwork(docker, nameOf(mark, "uplink"), mark, {});
}

async function ensureNetwork(
  docker: Docker,
  name: string,
  mark: Mark,
  options: Record<string, string>,
): Promise<string> {
  const found = await unlessMissing(docker.getNetwork(name).inspect());
  if (!found) await docker.createNetwork({ Name: name, Labels: labelsOf(mark), Options: options });
  return name;
}
