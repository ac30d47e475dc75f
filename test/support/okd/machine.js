import { putFiles } from "../../../dist/engine/targets/local/docker.js";
import { fileList, imageOf } from "../guest-images.js";
import { IMAGE_NAME, systemFiles } from "./image.js";
import { hostOf, liveFiles } from "./live-iso.js";

/** The guest of a VM that has booted an ISO. Changes of power take turns, whether vCenter or the install asks. */
export class Machine {
  running = false;
  /** Whether its disk has a system, which then boots before any ISO. */
  installed = false;
  #net;
  #docker;
  #guest;
  #turn = Promise.resolve();

  constructor({ net, docker }, vm, iso) {
    this.#net = net;
    this.#docker = docker;
    this.vm = vm;
    this.iso = iso;
    this.host = hostOf(iso, vm.adapters[0].mac);
  }

  powerOn() {
    return this.#inTurn(async () => {
      if (this.running) return;
      const files = { ...systemFiles(), ...liveFiles(this.iso, this.host), ...cpuCount(this.vm) };
      if (this.#guest) await this.#net.start(this.#guest);
      else this.#guest = await this.#net.startGuest({ image: imageOf(IMAGE_NAME), name: this.vm.id, files });
      this.running = true;
    });
  }

  cutPower() {
    return this.#inTurn(async () => {
      if (!this.running) return;
      this.running = false;
      await this.#container.kill();
      await this.#container.wait();
    });
  }

  rebootFromDisk() {
    return this.#inTurn(async () => {
      await this.run("rm -rf /etc/ssh/ssh_host_* /var/lib/assisted-service");
      this.installed = true;
      this.running = false;
      await this.#net.reboot(this.#guest);
      this.running = true;
    });
  }

  remove() {
    return this.#inTurn(async () => {
      this.running = false;
      if (this.#guest) await this.#net.remove(this.#guest);
    });
  }

  exec(command, options) {
    return this.#net.exec(this.#guest, command, options);
  }

  /** Runs a Bash script as root. Returns its output, and throws if it fails. */
  async run(script, args = [], options = {}) {
    const { exitCode, stdout, stderr } = await this.exec(["bash", "-ec", script, "bash", ...args], options);
    if (exitCode !== 0) throw new Error(`On ${this.host.name}, \`${script}\` exited with ${exitCode}:\n${stderr}`);
    return stdout;
  }

  put(files) {
    return putFiles(this.#container, fileList(files));
  }

  get #container() {
    return this.#docker.getContainer(this.#guest.id);
  }

  #inTurn(work) {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }
}

/** A container would count this machine's CPUs, and not its VM's. */
function cpuCount({ cpus }) {
  const content = `#!/bin/sh\n[ "$1" = _NPROCESSORS_ONLN ] && echo ${cpus} || exec /usr/bin/getconf "$@"\n`;
  return { "/usr/local/bin/getconf": { content, mode: 0o755 } };
}
