import { putFiles } from "../../../dist/engine/targets/local/docker.js";
import { connectEngine, PRIVATE } from "../../../dist/engine/targets/local/engine/index.js";
import { testContext } from "../context.js";
import { fileList } from "../guest-images.js";
import { imageOf } from "../guests.js";
import { diskCopies } from "./disks.js";
import { TEMPLATE_IMAGE } from "./image.js";

const HARDWARE = "/var/lib/vmware-stand-in";
const GUESTINFO = `${HARDWARE}/guestinfo`;

/**
 * Runs a container for each VM that is on. It is given a MAC address and guestinfo, and cloud-init does the rest.
 * `templateFiles()` gives what a new clone has on its disk besides the image.
 */
export async function containerGuests(net, { templateFiles = () => ({}) } = {}) {
  const engine = await connectEngine(testContext(), PRIVATE);
  const machines = new Map();
  const disks = diskCopies();
  const containerOf = (guest) => engine.docker.getContainer(guest.id);

  async function boot(vm, earlier) {
    // What the VM has lost since the last boot is blanked, which cloud-init takes as absent.
    const keys = [...Object.keys(vm.options), ...(earlier?.keys ?? [])].filter((key) => key.startsWith("guestinfo."));
    const entries = keys.map((key) => [`${GUESTINFO}/${key}`, vm.options[key] ?? " "]);
    const files = { ...Object.fromEntries(entries), [`${HARDWARE}/mac`]: vm.adapters[0].mac };
    if (earlier) {
      await putFiles(containerOf(earlier.guest), fileList(files));
      await net.start(earlier.guest);
      return { ...earlier, keys };
    }
    // The image has no systemd-resolved to pass on the DNS servers that cloud-init gives netplan.
    const env = { LABWRIGHT_DNS: net.gateway };
    const guest = await net.startGuest({
      image: imageOf(TEMPLATE_IMAGE.name),
      name: vm.id,
      hostname: "template",
      env,
      files: { ...templateFiles(), ...files },
    });
    return { guest, keys };
  }

  async function cutPower({ id }) {
    const machine = await machines.get(id);
    if (!machine || !(await containerOf(machine.guest).inspect()).State.Running) return;
    await containerOf(machine.guest).kill();
    await containerOf(machine.guest).wait();
  }

  async function idleGuest({ id }) {
    const container = await containerOf((await machines.get(id)).guest).inspect();
    if (container.State.Running) throw new Error("Only the disk of a VM that is off can be copied here.");
    return container;
  }

  return {
    async poweredOn(vm, control) {
      const booting = Promise.resolve(machines.get(vm.id)).then((earlier) => boot(vm, earlier));
      machines.set(vm.id, booting);
      const { guest } = await booting;
      // The power may have been cut again by now, and then there is nothing to report.
      const listing = await net.exec(guest, ["grep", "-r", "", GUESTINFO]).catch(() => undefined);
      if (!listing) return;
      const entries = [...listing.stdout.matchAll(/^.*\/(guestinfo\.[^:]+):(.*)$/gm)].map((match) => match.slice(1));
      const written = entries.filter(([key, value]) => value !== (vm.options[key] ?? " "));
      await control("guest", { id: vm.id, options: Object.fromEntries(written) });
    },
    poweredOff: cutPower,
    snapshotTaken: async (vm, _control, name) => machines.has(vm.id) && disks.save(await idleGuest(vm), name),
    reverted: async (vm, _control, name) => disks.restore(await idleGuest(vm), name),
    async destroyed({ id }) {
      const machine = await machines.get(id);
      if (machine) await net.remove(machine.guest);
    },
    /** Runs a command in a VM's guest, as root, without SSH. */
    exec: async ({ id }, command) => net.exec((await machines.get(id)).guest, command),
    release: () => engine.release().finally(disks.remove),
  };
}
