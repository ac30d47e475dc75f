import { createReadStream, existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import Docker from "dockerode";
import { execa } from "execa";
import pRetry from "p-retry";
import { Daemon } from "../../../dist/engine/targets/local/engine/daemon.js";
import { finished } from "../../../dist/engine/targets/local/docker.js";
import { cacheFolder, packagePath } from "../../../dist/engine/workstation/paths.js";
import { BUILD_IMAGE_ARCHIVE, ENGINES_ROOT, installScripts } from "./files.js";

/** The group that may use the socket. */
export const DOCKER_GROUP = 61_001;

/**
 * A real `docker` or `podman` with nothing in it but `debian:13`, in namespaces of its own. It sees none of this
 * machine's files, as an engine in a VM would not. `beside` runs a program on the network where it publishes ports.
 */
export async function startEngine(kind) {
  const name = `labwright-test-${kind}`;
  const [run, data] = [join("/run", name), join(cacheFolder(), `test-${kind}-data`)];
  const daemon = new Daemon(run, "engine");
  async function stop() {
    await daemon.stop();
    const groups = existsSync(join(run, "cgroups")) ? readFileSync(join(run, "cgroups"), "utf8").match(/.+/g) : [];
    for (const group of groups) await pRetry(() => removeCgroup(group), { minTimeout: 20 });
    for (const folder of [run, data]) await rm(folder, { recursive: true, force: true });
  }

  await stop();
  installScripts();
  for (const folder of [run, data]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(data, "kind"), kind);
  writeFileSync(join(data, "group"), String(DOCKER_GROUP));
  const launch = ["PATH=/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin", "bash", packagePath("images", "sandbox.sh")];
  await daemon.start("env", [...launch, "start", ENGINES_ROOT, data, run, name]);
  const socket = join(run, "docker.sock");
  const docker = new Docker({ socketPath: socket, version: "v1.44" });
  const answers = () => docker.ping().then(Boolean, () => false);
  if (!(await daemon.waitUntil(answers, new AbortController().signal))) {
    const output = daemon.lastOutput();
    await stop();
    throw new Error(`${kind} did not start:\n${output}`);
  }
  await finished(
    docker,
    await docker.importImage(createReadStream(BUILD_IMAGE_ARCHIVE), { repo: "debian", tag: "13" }),
  );

  const beside = (command, options) =>
    execa("nsenter", ["--target", String(daemon.pid()), "--net", ...command], {
      reject: false,
      all: true,
      stdin: "ignore",
      ...options,
    });
  return { socket, docker, beside, stop };
}

/** What the engine holds, apart from the images that labs share. */
export async function contentsOf(docker) {
  const images = await docker.listImages({ filters: { label: ["labwright.lab-id"] } });
  return [
    ...(await docker.listContainers({ all: true })).map(({ Names }) => `container ${Names}`),
    ...(await docker.listNetworks()).map(({ Name }) => `network ${Name}`),
    ...images.map(({ Id }) => `image ${Id}`),
    ...((await docker.listVolumes()).Volumes ?? []).map(({ Name }) => `volume ${Name}`),
  ].sort();
}

function removeCgroup(group) {
  if (!existsSync(group)) return;
  for (const entry of readdirSync(group, { withFileTypes: true }))
    if (entry.isDirectory()) removeCgroup(join(group, entry.name));
  rmdirSync(group);
}
