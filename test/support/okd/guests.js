import { connectEngine, PRIVATE } from "../../../dist/engine/targets/local/engine/index.js";
import { testContext } from "../context.js";
import { containerGuests } from "../vcenter/guests.js";
import { Install } from "./install.js";
import { readIso } from "./live-iso.js";
import { Machine } from "./machine.js";

/** Guests for the simulator: CoreOS for a VM that boots an ISO, and a machine that can build one for a clone. */
export async function okdGuests(net, { builds, isHeld }) {
  const engine = await connectEngine(testContext(), PRIVATE);
  const clones = await containerGuests(net, { templateFiles: builds.helperFiles });
  const machines = new Map();
  const installs = new Map();

  function bootIso(vm, iso) {
    const machine = new Machine({ net, docker: engine.docker }, vm, iso);
    machines.set(vm.id, machine);
    if (!installs.has(iso.id)) installs.set(iso.id, new Install(iso, isHeld));
    installs.get(iso.id).add(machine);
    return machine.powerOn();
  }

  async function discard(machine) {
    machines.delete(machine.vm.id);
    const install = installs.get(machine.iso.id);
    install.drop(machine);
    if (install.machines.length === 0) installs.delete(machine.iso.id);
    await Promise.all([machine.remove(), install.machines.length === 0 && install.stop()]);
  }

  return {
    async poweredOn(vm, control) {
      const known = machines.get(vm.id);
      const iso = vm.iso && readIso(vm.iso);
      if (known && (known.installed || known.iso.id === iso?.id)) return Object.assign(known, { vm }).powerOn();
      if (known) await discard(known);
      if (iso) return bootIso(vm, iso);
      // An empty VM with no ISO has nothing to boot.
      if (!("guestinfo.metadata" in vm.options)) return;
      builds.watch(vm.id, (command) => clones.exec(vm, command));
      await clones.poweredOn(vm, control);
    },
    async poweredOff(vm) {
      if (machines.has(vm.id)) return machines.get(vm.id).cutPower();
      await builds.count();
      await clones.poweredOff(vm);
    },
    destroyed: (vm) => (machines.has(vm.id) ? discard(machines.get(vm.id)) : clones.destroyed(vm)),
    exec: (vm, command) => machines.get(vm.id)?.exec(command) ?? clones.exec(vm, command),

    /** That of the ISO that was booted last. */
    install() {
      if (installs.size === 0) throw new Error("No VM has booted an ISO.");
      return [...installs.values()].at(-1);
    },
    async release() {
      await Promise.all([...installs.values()].map((install) => install.stop()));
      await clones.release();
      await engine.release();
    },
  };
}
