// The wire joins a lab's guests and its gateway, which bring their own addresses, as VMs do.
//
// The engine's firewall sees whatever crosses a bridge, and would masquerade or drop those addresses if another network
// had them too. So on a user's engine the wire is a tunnel across an ordinary network, which is also the gateway's way
// out. On the private engine, and in labs whose guests know no tunnel, it is a bare bridge.
import type Docker from "dockerode";
import type { Context } from "../../contracts/events.js";
import type { LabLabels } from "../../contracts/target.js";
import { labelsOf, marked, nameOf, unlessMissing } from "./docker.js";
import { PRIVATE, type Engine } from "./engine/index.js";
import { createOnFreeSubnet } from "./subnets.js";

const TUNNEL_LABEL = "labwright.tunnel";

// A frame of 1500 bytes, and the tunnel's 50.
const TUNNEL_OPTIONS = { "com.docker.network.driver.mtu": "1550" };
const BARE_OPTIONS = {
  "com.docker.network.bridge.inhibit_ipv4": "true",
  "com.docker.network.bridge.enable_ip_masquerade": "false",
};

export interface Wire {
  name: string;
  isTunnel: boolean;
}

export function wireName(mark: LabLabels): string {
  return nameOf(mark, "wire");
}

export async function findWire(docker: Docker, name: string): Promise<Wire | undefined> {
  const found = await unlessMissing(docker.getNetwork(name).inspect());
  return found && { name, isTunnel: TUNNEL_LABEL in (found.Labels ?? {}) };
}

/** `subnet` is the lab's own. */
export async function ensureWire(engine: Engine, mark: LabLabels, subnet: string, context: Context): Promise<Wire> {
  const found = await findWire(engine.docker, wireName(mark));
  if (found) return found;
  const isTunnel = engine.address !== PRIVATE && (await allKnowTunnel(engine.docker, mark));
  const wire = { name: wireName(mark), isTunnel };
  const Labels = { ...labelsOf(mark), ...joining(wire).labels };
  const Options = isTunnel ? TUNNEL_OPTIONS : BARE_OPTIONS;
  await createOnFreeSubnet(engine.docker, { Name: wire.name, Labels, Options }, subnet, context);
  return wire;
}

/** An uplink, beside a bare wire. Docker routes and publishes through the network whose name sorts first, as this one's does. */
export async function ensureUplink(docker: Docker, mark: LabLabels, subnet: string, context: Context): Promise<string> {
  const Name = nameOf(mark, "uplink");
  if (!(await unlessMissing(docker.getNetwork(Name).inspect())))
    await createOnFreeSubnet(docker, { Name, Labels: labelsOf(mark) }, subnet, context);
  return Name;
}

/** What a container on this wire carries. A checkpoint's image keeps both. */
export function joining(wire: Wire | undefined): { env: string[]; labels: Record<string, string> } {
  return wire?.isTunnel
    ? { env: ["LABWRIGHT_TUNNEL=1"], labels: { [TUNNEL_LABEL]: "vxlan" } }
    : { env: [], labels: {} };
}

/** Up to API 1.43 an engine reads only the first, and from 1.52 only the second. */
export function withMac(network: string, mac: string): Docker.ContainerCreateOptions {
  return { MacAddress: mac, NetworkingConfig: { EndpointsConfig: { [network]: { MacAddress: mac } } } };
}

/** Guests and checkpoints can outlive their wire, which `docker system prune` removes. */
async function allKnowTunnel(docker: Docker, mark: LabLabels): Promise<boolean> {
  const filters = marked(mark);
  const kept = await Promise.all([docker.listContainers({ all: true, filters }), docker.listImages({ filters })]);
  return kept.flat().every(({ Labels }) => TUNNEL_LABEL in Labels);
}
