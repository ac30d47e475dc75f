import { createHash } from "node:crypto";
import { join } from "node:path";
import type Docker from "dockerode";
import type { Context } from "../../contracts/events.js";
import type { KeyPair, LabLabels } from "../../contracts/target.js";
import { withLock } from "../../workstation/lock.js";
import { cacheFolder } from "../../workstation/paths.js";
import { labelsOf, nameOf, putFiles, removeContainer, startContainer, unlessMissing } from "./docker.js";
import type { Engine } from "./engine/index.js";
import { GATEWAY_PORTS, GATEWAY_SOCKETS, gatewayFiles, type GatewayRoutes } from "./gateway-files.js";
import { ensureSystemImage } from "./images/node-image.js";
import { choosePorts, SERVICES, type Ports } from "./ports.js";
import { relayOf } from "./engine/relay.js";
import { ensureUplink, ensureWire, joining, withMac } from "./wire.js";

const SETTINGS_LABEL = "labwright.settings";
const PORTS_LABEL = "labwright.ports";
// How the gateway tells its wire from its uplink. Each lab has a wire of its own, so one value serves all labs.
const WIRE_MAC = "02:4c:57:00:00:01";

export interface GatewaySpec {
  /** With its prefix length. */
  address: string;
  routes: GatewayRoutes;
  keys: { authorized: string; host: KeyPair };
  ports: Partial<Ports>;
}

/** Makes the lab's wire and the container through which the workstation reaches it. Returns its ports on 127.0.0.1. */
export async function ensureGateway(
  engine: Engine,
  mark: LabLabels,
  spec: GatewaySpec,
  context: Context,
): Promise<Ports> {
  const image = await ensureSystemImage(engine, context);
  const wire = await ensureWire(engine, mark, spec.address, context);
  const container = gatewayOf(engine, mark);
  const relay = relayOf(engine, mark);
  const settings = createHash("sha256").update(JSON.stringify(spec)).digest("hex");

  // Ports are free only until someone listens, so labs take turns from choosing to listening.
  return withLock(join(cacheFolder(), "ports"), context, async () => {
    const found = await unlessMissing(container.inspect());
    const relayIsDown = relay !== undefined && !relay.isRunning();
    if (found?.State.Running && found.Config.Labels[SETTINGS_LABEL] === settings && !relayIsDown) return portsOf(found);

    await relay?.stop();
    await removeContainer(container);
    const kept = found && { ...portsOf(found), ...spec.ports };
    const ports = await (kept ? choosePorts(mark.lab, kept).catch(() => undefined) : undefined);
    const chosen = ports ?? (await choosePorts(mark.lab, spec.ports));
    await relay?.start(chosen, context);
    await engine.docker.createContainer({
      name: container.id,
      Image: image,
      Hostname: "gateway",
      Cmd: ["/usr/lib/labwright/gateway"],
      Env: [`LABWRIGHT_ADDRESS=${spec.address}`, `LABWRIGHT_MAC=${WIRE_MAC}`, ...joining(wire).env],
      Labels: {
        ...labelsOf(mark),
        ...joining(wire).labels,
        [SETTINGS_LABEL]: settings,
        [PORTS_LABEL]: JSON.stringify(chosen),
      },
      Tty: true,
      // It keeps nothing, and Podman would wait 10 s for it to heed another signal.
      StopSignal: "SIGKILL",
      ...(!wire.isTunnel && withMac(wire.name, WIRE_MAC)),
      ExposedPorts: Object.fromEntries(SERVICES.map((service) => [`${GATEWAY_PORTS[service]}/tcp`, {}])),
      HostConfig: {
        NetworkMode: wire.name,
        // Podman grants the last two, for dnsmasq and sshd, only if asked.
        CapAdd: ["NET_ADMIN", "NET_RAW", "SYS_CHROOT"],
        // With the second, it tells the guests where the tunnel to it now ends.
        Sysctls: { "net.ipv4.ip_forward": "1", "net.ipv4.conf.all.arp_notify": "1" },
        ...(relay ? { Binds: [`${relay.folder}:${GATEWAY_SOCKETS}`] } : published(chosen)),
      },
    });
    if (!relay && !wire.isTunnel) {
      const uplink = await ensureUplink(engine.docker, mark, spec.address, context);
      await engine.docker.getNetwork(uplink).connect({ Container: container.id });
    }
    await putFiles(container, gatewayFiles(spec.routes, spec.keys));
    await startContainer(container);
    return chosen;
  });
}

export async function inspectGateway(engine: Engine, mark: LabLabels): Promise<string[]> {
  const found = await unlessMissing(gatewayOf(engine, mark).inspect());
  if (!found?.State.Running) return [`the gateway is ${found ? "stopped" : "gone"}`];
  return relayOf(engine, mark)?.isRunning() === false ? ["the relay from 127.0.0.1 is not running"] : [];
}

/** The ports that the lab holds now. */
export async function gatewayPorts(engine: Engine, mark: LabLabels): Promise<number[]> {
  const found = await unlessMissing(gatewayOf(engine, mark).inspect());
  return found ? Object.values(portsOf(found)) : [];
}

function gatewayOf(engine: Engine, mark: LabLabels): Docker.Container {
  // No node can have this name, since an underscore is not allowed in a hostname.
  return engine.docker.getContainer(nameOf(mark, "_gateway"));
}

function portsOf(gateway: Docker.ContainerInspectInfo): Ports {
  return JSON.parse(gateway.Config.Labels[PORTS_LABEL] ?? "{}") as Ports;
}

function published(ports: Ports): Docker.HostConfig {
  const bindings = SERVICES.map((service) => [
    `${GATEWAY_PORTS[service]}/tcp`,
    [{ HostIp: "127.0.0.1", HostPort: String(ports[service]) }],
  ]);
  return { PortBindings: Object.fromEntries(bindings) as unknown, Tmpfs: { [GATEWAY_SOCKETS]: "" } };
}
