import { randomBytes } from "node:crypto";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { deriveKeyPair, newSeed } from "../../dist/engine/host/keys.js";
import * as containers from "../../dist/engine/targets/local/docker.js";
import { connectEngine, PRIVATE } from "../../dist/engine/targets/local/engine/index.js";
import { GATEWAY_USER } from "../../dist/engine/targets/local/gateway-files.js";
import { ensureGateway } from "../../dist/engine/targets/local/gateway.js";
import { ensureGuest, loginFiles } from "../../dist/engine/targets/local/guest.js";
import { sweep } from "../../dist/engine/targets/local/inventory.js";
import { PROBE_IMAGE, rkeSettings } from "../../dist/engine/targets/local/images/settings.js";
import { wireName } from "../../dist/engine/targets/local/wire.js";
import { testContext } from "./context.js";
import { fileList, imageOf, KUBERNETES } from "./guest-images.js";

export { deriveImage, imageOf } from "./guest-images.js";

const BOOT_SECONDS = 180;

/** The part of a lab file that makes any target use the images that every guest holds. Takes the test's network. */
export function localRkeSettings({ gateway = "172.28.0.1" } = {}) {
  const settings = rkeSettings({
    name: "test",
    version: KUBERNETES,
    gateway,
    dns: [],
    ingressRole: "worker",
    ingressPorts: { http: 80, https: 443 },
  });
  return { cluster: { kind: "rke", version: KUBERNETES, settings }, gates: { image: PROBE_IMAGE } };
}

/**
 * A bare wire on the private engine, with a bastion at the gateway's address. With `routes`, which lists the addresses
 * of `api` and `ingress` nodes, its `endpoints` lead to those.
 */
export async function startNetwork({ subnet, gateway, routes = { api: [], ingress: [] } }) {
  const context = testContext();
  const engine = await connectEngine(context, PRIVATE);
  const { docker } = engine;
  const labId = randomBytes(6).toString("hex");
  const mark = { labId, lab: `test-${labId}`, owner: "test" };
  const seed = newSeed();
  const [loginKey, bastionKey] = ["login", "bastion"].map((label) => deriveKeyPair(seed, label));
  const privateKey = { value: loginKey.privateKey };
  const withPrefix = (address) => `${address}/${subnet.split("/")[1]}`;
  const close = () => sweep(engine, mark).finally(() => engine.release());

  const keys = { authorized: loginKey.publicKey, host: bastionKey };
  const spec = { address: withPrefix(gateway), routes, keys, ports: {} };
  const ports = await ensureGateway(engine, mark, spec, context).catch(async (error) => {
    await close();
    throw error;
  });
  const host = "127.0.0.1";
  const bastion = { host, port: ports.ssh, user: GATEWAY_USER, privateKey, hostKey: bastionKey.publicKey };

  /** Returns once it has booted. A guest with no address gets no keys either, unless given some. */
  async function startGuest({ image = imageOf("node"), name, hostname = name, address, env, files = {}, ...given }) {
    if (!(await containers.unlessMissing(docker.getImage(image).inspect()))) {
      throw new Error(`There is no image ${image}. Derive it in a setup.js, and run without --no-setup.`);
    }
    const { authorizedKey = loginKey.publicKey, hostKey = deriveKeyPair(seed, `host ${name}`) } = given;
    const hasKeys = address || given.authorizedKey || given.hostKey;
    const id = await ensureGuest(docker, {
      name: containers.nameOf(mark, name),
      image,
      hostname,
      labels: containers.labelsOf(mark),
      wire: wireName(mark),
      ...(address && { address: withPrefix(address), gateway, dns: [gateway] }),
      env,
      files: [...(hasKeys ? loginFiles(authorizedKey, hostKey) : []), ...fileList(files)],
    });
    await booted(docker.getContainer(id));
    const login = { host: address, port: 22, user: "root", privateKey, hostKey: hostKey.publicKey };
    return { name, address, id, machine: address && { name, instanceId: id, login, bastion } };
  }

  const stop = ({ id }) => docker.getContainer(id).stop({ t: 30 });
  const start = ({ id }) =>
    containers.startContainer(docker.getContainer(id)).then(() => booted(docker.getContainer(id)));
  return {
    subnet,
    gateway,
    wire: wireName(mark),
    bastion,
    loginKey,
    endpoints: { api: `${host}:${ports.api}`, http: `${host}:${ports.http}`, https: `${host}:${ports.https}` },
    startGuest,
    exec: ({ id }, command, options) => exec(docker.getContainer(id), command, options),
    stop,
    start,
    reboot: (guest) => stop(guest).then(() => start(guest)),
    remove: ({ id }) => containers.removeContainer(docker.getContainer(id)),
    close,
  };
}

/** As root, through the engine, so it works whatever has become of sshd and the firewall. */
async function exec(container, command, { input } = {}) {
  const stdin = input !== undefined;
  const execution = await container.exec({ Cmd: command, AttachStdin: stdin, AttachStdout: true, AttachStderr: true });
  const stream = await execution.start({ hijack: true, stdin });
  const outputs = [new PassThrough(), new PassThrough()];
  const texts = Promise.all(outputs.map(text));
  container.modem.demuxStream(stream, ...outputs);
  if (stdin) stream.end(input);
  await finished(stream, { writable: false });
  stream.destroy();
  for (const output of outputs) output.end();
  const [stdout, stderr] = await texts;
  for (;;) {
    const { Running, ExitCode } = await execution.inspect();
    if (!Running) return { exitCode: ExitCode, stdout, stderr };
    await sleep(20);
  }
}

async function booted(container) {
  const deadline = Date.now() + BOOT_SECONDS * 1000;
  while (Date.now() < deadline && (await container.inspect()).State.Running) {
    const { stdout } = await exec(container, ["systemctl", "is-system-running"]).catch(() => ({ stdout: "" }));
    if (/^(running|degraded)/.test(stdout)) return;
    await sleep(300);
  }
  throw new Error(`The guest did not boot:\n${await containers.lastOutput(container)}`);
}
