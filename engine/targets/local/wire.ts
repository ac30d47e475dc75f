import type Docker from "dockerode";
import type { Mark } from "../../contracts/target.js";
import { labelsOf, nameOf, unlessMissing } from "./docker.js";

export function wireName(mark: Mark): string {
  return nameOf(mark, "wire");
}

/** A bridge on which the workstation has no address and no route. Guests bring their own addresses, as VMs do. */
export async function ensureWire(docker: Docker, mark: Mark): Promise<string> {
  const name = wireName(mark);
  if (await unlessMissing(docker.getNetwork(name).inspect())) return name;
  await docker.createNetwork({
    Name: name,
    Labels: labelsOf(mark),
    Options: {
      "com.docker.network.bridge.inhibit_ipv4": "true",
      "com.docker.network.bridge.enable_ip_masquerade": "false",
    },
  });
  return name;
}
