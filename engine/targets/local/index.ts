import type { Context } from "../../contracts/events.js";
import type { Machine } from "../../contracts/host.js";
import { ingressPortsOf, nodesIn, type NetworkPlan, type NodeGroup } from "../../contracts/plan.js";
import {
  machineGone,
  type LabLabels,
  type MachineRequest,
  type OpenTarget,
  type Site,
  type SiteRequest,
} from "../../contracts/target.js";
import { listParts, removeCheckpoints } from "./checkpoint-parts.js";
import { requireRoom, revertGuests, saveGuests } from "./checkpoints.js";
import type { LocalSettings } from "./description.js";
import { blamingEngine, labelsOf, nameOf, NODE_LABEL, removeContainer, unlessMissing } from "./docker.js";
import { connectEngine, engineAddress, PRIVATE, type Engine } from "./engine/index.js";
import { forgetEngine, notedEngine, noteEngine } from "./engine/note.js";
import { setExpiry } from "./expiry.js";
import { GATEWAY_USER } from "./gateway-files.js";
import { ensureGateway, inspectGateway } from "./gateway.js";
import { ensureGuest, loginFiles, startGuest, stopGuest } from "./guest.js";
import { addKubernetes } from "./images/add-kubernetes.js";
import { ensureNodeImage, isNodeImageOf } from "./images/node-image.js";
import { listGuests, sweep } from "./inventory.js";
import { kubernetesOf, verify, verifyThisMachine } from "./verify.js";
import { wireName } from "./wire.js";

export const open: OpenTarget<LocalSettings> = (_settings, mark) => {
  let connection: Promise<Engine> | undefined;

  async function onEngine<T>(context: Context, work: (engine: Engine) => Promise<T>): Promise<T> {
    try {
      return await work(await (connection ??= connectEngine(context, notedEngine(mark))));
    } catch (error) {
      throw blamingEngine(error);
    }
  }

  return {
    async checkWorkstation(plan, context) {
      const address = await engineAddress();
      if (address === PRIVATE) return verifyThisMachine(plan);
      connection ??= connectEngine(context, address);
      await onEngine(context, (engine) => verify(engine, mark, plan, context));
    },

    verify: (plan, context) => onEngine(context, (engine) => verify(engine, mark, plan, context)),

    ensureSite: (request, context) =>
      onEngine(context, (engine) => {
        noteEngine(mark, engine.address);
        return ensureSite(engine, mark, request, context);
      }),

    inspectSite: (_site, context) => onEngine(context, (engine) => inspectGateway(engine, mark)),

    ensureMachine: (request, context) => onEngine(context, (engine) => ensureMachine(engine, mark, request, context)),

    power: {
      start: (node, context) =>
        onEngine(context, async ({ docker }) => {
          const guest = docker.getContainer(nameOf(mark, node));
          if (!(await unlessMissing(guest.inspect()))) throw machineGone(node);
          await startGuest(guest);
        }),
      stop: (node, context) => onEngine(context, ({ docker }) => stopGuest(docker.getContainer(nameOf(mark, node)))),
    },

    checkpoints: {
      live: true,
      verify: (nodes, context) => onEngine(context, (engine) => requireRoom({ engine, mark, context }, nodes)),
      save: (id, nodes, context) => onEngine(context, (engine) => saveGuests({ engine, mark, context }, id, nodes)),
      list: (context) => onEngine(context, ({ docker }) => listParts(docker, mark)),
      revert: (id, nodes, context) => onEngine(context, (engine) => revertGuests({ engine, mark, context }, id, nodes)),
      remove: (id, context) => onEngine(context, ({ docker }) => removeCheckpoints(docker, mark, (one) => one === id)),
    },

    setExpiry: (expires, context) => onEngine(context, ({ docker }) => setExpiry(docker, mark, expires)),

    inspectMachine: ({ node }, context) =>
      onEngine(context, async ({ docker }) => {
        const found = await unlessMissing(docker.getContainer(nameOf(mark, node.name)).inspect());
        if (!found) return undefined;
        return found.State.Status === "running" ? [] : [`it is ${found.State.Paused ? "paused" : "stopped"}`];
      }),

    destroyMachine: (name, context) =>
      onEngine(context, ({ docker }) => removeContainer(docker.getContainer(nameOf(mark, name)))),

    list: (context) => onEngine(context, (engine) => listGuests(engine, mark)),

    async sweep(context) {
      await onEngine(context, (engine) => sweep(engine, mark));
      forgetEngine(mark);
    },

    async close() {
      const engine = await connection?.catch(() => undefined);
      connection = undefined;
      await engine?.release();
    },
  };
};

async function ensureSite(
  engine: Engine,
  mark: LabLabels,
  { plan, loginKey, hostKey }: SiteRequest<LocalSettings>,
  context: Context,
): Promise<Site> {
  const kubernetes = kubernetesOf(plan);
  const guests = await listGuests(engine, mark);
  // The machine has restarted, and its kernel has forgotten what was loaded or set for the lab.
  if (guests.some(({ running }) => !running) && (await inspectGateway(engine, mark)).length > 0)
    await verify(engine, mark, plan, context);
  // Here, so that it is built once and not beside each machine.
  if (plan.nodes.some((node) => !guests.some(({ name }) => name === node.name)))
    await ensureNodeImage(engine, kubernetes, context);
  const addresses = (group: NodeGroup): string[] => nodesIn(plan, group).map((node) => node.address);
  const { rancher } = plan.addons ?? {};
  const container = plan.nodes.find(({ name }) => name === rancher?.node);
  const ingressPorts = ingressPortsOf(plan);
  const gateway = {
    address: withPrefix(String(plan.network.gateway), plan.network),
    routes: {
      api: addresses("controlplane"),
      ingress: container && plan.cluster.version === undefined ? [container.address] : addresses("ingress"),
      // The usual ones are left out, since any change here makes a new gateway.
      ...((ingressPorts.http !== 80 || ingressPorts.https !== 443) && { ports: ingressPorts }),
      ...(rancher && { name: { name: rancher.hostname, address: container?.address ?? String(plan.network.gateway) } }),
    },
    keys: { authorized: loginKey.publicKey, host: hostKey },
    ports: plan.target.ports ?? {},
  };
  const ports = await ensureGateway(engine, mark, gateway, context);
  const host = "127.0.0.1";
  const privateKey = { value: loginKey.privateKey };
  return {
    bastion: { host, port: ports.ssh, user: GATEWAY_USER, privateKey, hostKey: hostKey.publicKey },
    endpoints: { api: `${host}:${ports.api}`, http: `${host}:${ports.http}`, https: `${host}:${ports.https}` },
    details: { kubernetes },
  };
}

async function ensureMachine(
  engine: Engine,
  mark: LabLabels,
  request: MachineRequest,
  context: Context,
): Promise<Machine> {
  const { node, network, site, loginKey, hostKey } = request;
  const [name, kubernetes] = [nameOf(mark, node.name), String(site.details?.kubernetes)];
  const guest = engine.docker.getContainer(name);
  const image =
    (await unlessMissing(guest.inspect()))?.Config.Image ?? (await ensureNodeImage(engine, kubernetes, context));
  const instanceId = await ensureGuest(engine.docker, {
    name,
    image,
    hostname: node.name,
    labels: { ...labelsOf(mark), [NODE_LABEL]: node.name },
    wire: wireName(mark),
    address: withPrefix(node.address, network),
    gateway: network.gateway,
    dns: network.dns.length > 0 ? network.dns : [String(network.gateway)],
    files: loginFiles(loginKey.publicKey, hostKey),
  });
  if (!isNodeImageOf(image, kubernetes)) await addKubernetes(engine, guest, kubernetes, context);
  const privateKey = { value: loginKey.privateKey };
  return {
    name: node.name,
    instanceId,
    login: { host: node.address, port: 22, user: "root", privateKey, hostKey: hostKey.publicKey },
    bastion: site.bastion,
  };
}

function withPrefix(address: string, network: NetworkPlan): string {
  return `${address}/${network.subnet?.split("/")[1]}`;
}
