// A fixture's `start` returns a plan of three nodes, `powerOff(mark, name)` and `stop()`. A target that does not own its
// machines also needs `powerOn(name)`. Each loads its own tools, so that a run on a user's vCenter needs no guests.
import { planFromArgs, planFromFile } from "../../dist/engine/lab/load.js";

const local = {
  name: "local",
  ownsMachines: true,
  async start() {
    const { connectEngine } = await import("../../dist/engine/targets/local/engine/index.js");
    const { nameOf } = await import("../../dist/engine/targets/local/docker.js");
    const engine = await connectEngine({ signal: new AbortController().signal, emit() {} });
    return {
      plan: planFromArgs({ name: "contract", cluster: "none" }, "."),
      powerOff: (mark, name) => engine.docker.getContainer(nameOf(mark, name)).stop(),
      stop: () => engine.release(),
    };
  },
};

const vsphere = {
  name: "vsphere",
  ownsMachines: true,
  async start() {
    const { startVsphereLab } = await import("../support/vcenter/lab.js");
    const lab = await startVsphereLab();
    return onVcenter(lab.plan({ name: "contract" }), () => lab.stop());
  },
};

const desktop = {
  name: "desktop",
  ownsMachines: true,
  async start(folder) {
    const { startLaptop } = await import("../support/desktop/lab.js");
    const { args, vmware, stop } = await startLaptop();
    async function powerOff({ labId }, name) {
      const isWanted = (vmx) => vmx.includes(labId) && vmx.endsWith(`/${name}.vmx`);
      await vmware.vmrun("stop", (await vmware.vmrun("list")).find(isWanted), "hard");
    }
    return { plan: planFromArgs({ ...args, name: "contract" }, folder), powerOff, stop };
  },
};

const existing = {
  name: "existing",
  ownsMachines: false,
  async start(folder) {
    const { startNetwork } = await import("../support/guests.js");
    const { bastionSettings } = await import("../support/ssh/accounts.js");
    const net = await startNetwork({ subnet: "172.29.40.0/24", gateway: "172.29.40.1" });
    const nodes = [1, 2, 3].map((n) => ({ name: `contract-${n}`, address: `172.29.40.1${n}` }));
    const guests = await Promise.all(nodes.map((node) => net.startGuest(node))).catch(async (error) => {
      await net.close();
      throw error;
    });
    const named = (name) => guests.find((guest) => guest.name === name);
    const bastion = bastionSettings(net, folder);
    const target = { kind: "existing", keyFile: bastion.keyFile, bastion };
    return {
      plan: planFromArgs({ name: "contract", target, os: "debian-13", cluster: "none", nodes }, folder),
      powerOff: (_mark, name) => net.stop(named(name)),
      powerOn: (name) => net.start(named(name)),
      stop: () => net.close(),
    };
  },
};

function usersOwn(file) {
  const plan = planFromFile(file);
  if (plan.target.kind !== "vsphere" || plan.nodes.length < 3) {
    throw new Error("LABWRIGHT_TEST_LAB must name a lab file with the vsphere target and at least three nodes.");
  }
  return { name: `vsphere at ${plan.target.server}`, ownsMachines: true, start: () => onVcenter(plan, () => {}) };
}

async function onVcenter(plan, stop) {
  const { powerOff } = await import("../support/vcenter/power.js");
  return { plan, powerOff: (mark, name) => powerOff(plan, mark, name), stop };
}

const { LABWRIGHT_TEST_LAB } = process.env;
export const fixtures = LABWRIGHT_TEST_LAB ? [usersOwn(LABWRIGHT_TEST_LAB)] : [local, vsphere, desktop, existing];
