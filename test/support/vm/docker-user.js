// Node is too slow under emulation, so the command runs outside the VM, and sees its engine as it would Docker Desktop's.
import { chmodSync, chownSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import Docker from "dockerode";
import { execa } from "execa";
import { packagePath } from "../../../dist/engine/workstation/paths.js";
import { ensureProgram } from "../../../dist/engine/workstation/programs.js";
import { testContext } from "../context.js";
import { KUBERNETES } from "../guest-images.js";
import { makeLab } from "../lab.js";

const NOBODY = 65534;
// The checkout and Node may lie in root's own folder, so each is mounted where the user can read it.
const AS_USER = `mount --bind "$1" "$HOME/../package" && mount --bind "$2" "$HOME/../bin/node" && shift 2
exec setpriv --reuid ${NOBODY} --regid ${NOBODY} --clear-groups "$@"`;

/** A user who is not root, with a lab file and an empty cache. The VM's `student` opens Docker's socket for them. */
export async function startDockerUser(workstation, labFile) {
  const lab = await makeLab(labFile);
  const scratch = dirname(lab.home);
  const [home, bin, checkout] = ["user", "bin", "package"].map((name) => join(scratch, name));
  for (const folder of [home, bin, checkout]) mkdirSync(folder);
  await execa`touch ${join(bin, "node")}`;
  for (const name of ["pulumi", "rke", "kubectl"]) {
    const program = await ensureProgram(name, testContext(), { kubernetes: KUBERNETES });
    await execa`cp ${program} ${join(bin, basename(program))}`;
  }
  const socket = join(home, "docker.sock");
  const forward = () => forwardEngine(workstation, socket, join(scratch, "ssh"));
  let stopForwarding = await forward();
  await execa`chown -R ${NOBODY}:${NOBODY} ${home} ${lab.home} ${lab.folder}`;
  chmodSync(scratch, 0o755);

  const env = {
    HOME: home,
    PATH: `${bin}:/usr/bin:/bin`,
    DOCKER_HOST: `unix://${socket}`,
    LABWRIGHT_HOME: lab.home,
    // Pulumi would look for its home in /etc/passwd.
    PULUMI_HOME: join(home, ".pulumi"),
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
  };
  function run(command, options = {}) {
    const words = ["--mount", "sh", "-ec", AS_USER, "sh", packagePath(), process.execPath, ...command];
    const settings = { cwd: lab.folder, reject: false, all: true, stdin: "ignore", extendEnv: false };
    return execa("unshare", words, { ...settings, ...options, env: { ...env, ...options.env } });
  }
  return {
    run,
    labwright: (args, options) => run(["node", join(checkout, "bin", "labwright"), ...args], options),
    /** The connection that carries the socket and the ports would not outlast a snapshot's load. */
    async disconnected(work) {
      await stopForwarding();
      await work();
      stopForwarding = await forward();
      chownSync(socket, NOBODY, NOBODY);
    },
    stop: () => stopForwarding().finally(lab.remove),
  };
}

/** Brings out the engine's socket, and each port that a container publishes, from when it first starts. */
async function forwardEngine({ vm, ssh }, socketPath, control) {
  const master = execa({
    reject: false,
  })`setpriv --pdeathsig KILL ${ssh("student")} -N -M -S ${control} -L ${socketPath}:/run/docker.sock`;
  await vm.until("forwarded socket", () => existsSync(socketPath) && existsSync(control), 2);
  const docker = new Docker({ socketPath });
  const events = await docker.getEvents({ filters: { type: ["container"], event: ["start"] } });

  async function forwardPorts(id) {
    // A container that only tries something out is gone by now.
    const found = await docker
      .getContainer(id)
      .inspect()
      .catch(() => undefined);
    for (const { HostIp, HostPort } of Object.values(found?.HostConfig.PortBindings ?? {}).flat()) {
      await execa`${ssh("student")} -S ${control} -O forward -L ${HostIp}:${HostPort}:${HostIp}:${HostPort}`;
    }
  }
  async function follow() {
    for await (const line of createInterface(events)) await forwardPorts(JSON.parse(line).Actor.ID);
  }
  for (const { Id } of await docker.listContainers()) await forwardPorts(Id);
  const following = follow().catch((error) => error.code === "ECONNRESET" || Promise.reject(error));
  return async () => {
    master.kill();
    await Promise.all([master, following]);
    for (const path of [socketPath, control]) rmSync(path, { force: true });
  };
}
