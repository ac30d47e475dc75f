import { putFiles } from "../../../dist/engine/targets/local/docker.js";
import { connectEngine, PRIVATE } from "../../../dist/engine/targets/local/engine/index.js";
import { testContext } from "../context.js";
import { fileList } from "../guest-images.js";
import { imageOf } from "../guests.js";
import { diskCopies } from "../vcenter/disks.js";
import { TEMPLATE_IMAGE } from "../vcenter/image.js";

const CLOUD_CFG = "/etc/cloud/cloud.cfg.d/95-test-guest.cfg";
// A container has no CD drive. cloud-init reads the same files from here.
const SEED = "/var/lib/cloud/seed/nocloud";
const SEED_FILES = ["meta-data", "user-data", "network-config"];

/** Runs a container for each VM that is on. It is given a MAC address and the CD's files, and cloud-init does the rest. */
export async function containerGuests(net) {
  const engine = await connectEngine(testContext(), PRIVATE);
  const guests = new Map();
  const disks = diskCopies();
  const containerOf = ({ id }) => engine.docker.getContainer(guests.get(id).id);

  return {
    async boot(vm, { mac, seed }) {
      if (!mac) throw new Error("Only a VM on the NAT network can have a guest here.");
      const onCd = Object.fromEntries(SEED_FILES.map((name) => [`${SEED}/${name}`, seed[name] ?? ""]));
      const files = { ...onCd, "/var/lib/vmware-stand-in/mac": mac };
      if (guests.has(vm.id)) {
        await putFiles(containerOf(vm), fileList(files));
        return net.start(guests.get(vm.id));
      }
      const guest = await net.startGuest({
        image: imageOf(TEMPLATE_IMAGE.name),
        name: `vm-${vm.id}`,
        hostname: "ubuntu",
        env: { LABWRIGHT_DNS: net.gateway },
        files: { ...files, [CLOUD_CFG]: TEMPLATE_IMAGE.files[CLOUD_CFG].replace("[VMware]", "[NoCloud]") },
      });
      guests.set(vm.id, guest);
    },
    hasHalted: async (vm) => !(await containerOf(vm).inspect()).State.Running,
    shutDown: ({ id }) => net.stop(guests.get(id)),
    cutPower: (vm) =>
      containerOf(vm)
        .kill()
        .then(() => containerOf(vm).wait()),
    suspend: (vm) => containerOf(vm).pause(),
    resume: (vm) => containerOf(vm).unpause(),
    saveDisk: async (vm, name) => guests.has(vm.id) && disks.save(await containerOf(vm).inspect(), name),
    restoreDisk: async (vm, name) => disks.restore(await containerOf(vm).inspect(), name),
    remove: ({ id }) => guests.has(id) && net.remove(guests.get(id)),
    release: () => engine.release().finally(disks.remove),
  };
}
