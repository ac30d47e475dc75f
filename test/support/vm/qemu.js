import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { emulator } from "./images.js";

// Emulation on a busy machine outlasts systemd's usual 90 s.
const KERNEL_ARGUMENTS = [
  ...["root=LABEL=root", "rw", "console=ttyS0", "mitigations=off", "audit=0", "cryptomgr.notests"],
  ...["systemd.default_timeout_start_sec=600", "systemd.default_device_timeout_sec=600"],
];
// A processor without AVX is the quickest to emulate. Without QEMU's signature, a guest believes what its DMI says.
const BOARD = ["-machine", "q35", "-accel", "tcg,thread=multi", "-cpu", "Nehalem,tcg-cpuid=off"];

/** A disk whose writes leave `base` as it is. */
export async function overlayOf(base, file, ...size) {
  await execa`qemu-img create -f qcow2 -F ${base.split(".").at(-1)} -b ${base} ${file} ${size}`;
  return file;
}

/**
 * Powers on a VM under software emulation, with the kernel in the folder `image`. `hardware` is QEMU's arguments for
 * its processors, memory, disks and card; the card's `netdev` is "wire". The console goes to a file in `folder`.
 */
export async function startQemu({ wire, image, folder, hardware }) {
  const consoleFile = join(folder, "console.log");
  const options = [
    ...["-nodefaults", "-display", "none", "-qmp", "stdio", "-serial", `file:${consoleFile}`, ...BOARD],
    ...["-kernel", join(image, "vmlinuz"), "-initrd", join(image, "initrd"), "-append", KERNEL_ARGUMENTS.join(" ")],
    ...["-netdev", `tap,id=wire,ifname=${await wire.addTap()},script=no,downscript=no`, "-device", "virtio-rng-pci"],
    ...hardware,
  ];
  const qemu = execa({
    reject: false,
    buffer: { stdout: false },
  })`${wire.enter} setpriv --pdeathsig KILL ${join(emulator.use(), "qemu")} ${options}`;
  const ended = async () => new Error(`QEMU has ended: ${(await qemu).stderr}`);
  const replies = createInterface(qemu.stdout)[Symbol.asyncIterator]();

  const vm = {
    isRunning: () => qemu.exitCode === null && qemu.signalCode === null,
    console: () => (existsSync(consoleFile) ? readFileSync(consoleFile, "utf8") : ""),

    /** A command of QEMU's machine protocol. One at a time. */
    async monitor(execute, args = {}) {
      qemu.stdin.write(`${JSON.stringify({ execute, arguments: args })}\n`);
      for (;;) {
        const { done, value } = await replies.next();
        if (done) throw await ended();
        const reply = JSON.parse(value);
        if (reply.error) throw new Error(`QEMU could not ${execute}: ${reply.error.desc}`);
        if ("return" in reply) return reply.return;
      }
    },

    /** Saves or loads the disks and the memory. */
    async snapshot(verb, name) {
      const complaint = await vm.monitor("human-monitor-command", { "command-line": `${verb}vm s${name}` });
      if (complaint) throw new Error(`QEMU could not ${verb} a snapshot: ${complaint}`);
    },

    async until(what, condition, minutes = 15) {
      const deadline = performance.now() + minutes * 60_000;
      while (!(await condition())) {
        if (!vm.isRunning()) throw await ended();
        if (performance.now() > deadline || vm.console().includes("Kernel panic"))
          throw new Error(`No ${what}. The console says:\n${vm.console().slice(-3000)}`);
        await sleep(500);
      }
    },

    /** Returns once the console has shown its login prompt, at the `count`th boot since power-on. */
    booted: (count = 1) =>
      vm.until("login prompt", () => vm.console().split("Linux version")[count]?.includes(" login: ")),

    async cutPower() {
      qemu.kill();
      await qemu;
    },
  };
  await vm.monitor("qmp_capabilities");
  return vm;
}
