import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { planFromArgs } from "../../../dist/engine/lab/load.js";
import { startNetwork } from "../guests.js";
import { containerGuests } from "./guests.js";
import { PASSWORD, startVcenter } from "./simulator.js";

const NETWORK = { subnet: "172.29.50.0/24", gateway: "172.29.50.1" };
const ADDRESSES = ["172.29.50.11", "172.29.50.12", "172.29.50.13"];

/** A vCenter whose VMs have real guests behind a bastion. `args` is a whole lab file for it, with no cluster. */
export async function startVsphereLab({
  routes = { api: ADDRESSES, ingress: ADDRESSES },
  startGuests = containerGuests,
} = {}) {
  const folder = mkdtempSync(join(tmpdir(), "vsphere-"));
  const undo = [() => rmSync(folder, { recursive: true, force: true })];
  async function stop() {
    const last = undo.pop();
    if (last) await Promise.resolve().then(last).finally(stop);
  }

  try {
    const net = await startNetwork({ ...NETWORK, routes });
    undo.push(net.close);
    const guests = await startGuests(net);
    undo.push(guests.release);
    const vcenter = await startVcenter({ guests });
    undo.push(vcenter.stop);

    const [keyFile, passwordFile] = [join(folder, "bastion"), join(folder, "password")];
    writeFileSync(keyFile, net.loginKey.privateKey, { mode: 0o600 });
    writeFileSync(passwordFile, PASSWORD, { mode: 0o600 });
    const { host: address, port, user, hostKey } = net.bastion;
    const bastion = { address, port, user, hostKey, keyFile };
    const args = {
      name: "course",
      target: { ...vcenter.target, password: { file: passwordFile }, bastion, bootTimeoutSeconds: 240 },
      os: "ubuntu-24.04",
      docker: "26.1",
      cluster: "none",
      network: { ...NETWORK, firstAddress: ADDRESSES[0], dns: [NETWORK.gateway] },
    };
    return { args, plan: (extra) => planFromArgs({ ...args, ...extra }, folder), vcenter, guests, net, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
