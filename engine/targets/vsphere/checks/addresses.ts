import type { NodePlan } from "../../../contracts/plan.js";
import { unescapeName } from "../client/names.js";
import { list, readAll, type Vcenter } from "../client/properties.js";
import type { Findings } from "../findings.js";
import type { Datacenter } from "../inventory/datacenter.js";
import { optionsOf } from "../inventory/devices.js";
import type { Network } from "../inventory/network.js";
import { addressIn, KEYS } from "../machines/labels.js";
import { labIdOf, UUID } from "../machines/vm.js";

interface Surroundings {
  datacenter: Datacenter;
  network: Network;
  ownIds: string[];
  /** A lab whose addresses may be borrowed while its VMs are off. */
  lender?: string;
}

/** Sees the address of every lab's VM, on or off. Of any other VM it sees the main one, if VMware Tools reports it. */
export async function checkAddresses(
  vcenter: Vcenter,
  planned: Pick<NodePlan, "name" | "address">[],
  { datacenter, network, ownIds, lender }: Surroundings,
  findings: Findings,
): Promise<void> {
  const wanted = { VirtualMachine: ["name", "network", "guest.ipAddress", "runtime.powerState"] };
  const neighbours = (await list(vcenter, datacenter.vmFolder, wanted)).filter(
    (vm) => !ownIds.includes(vm.self.id) && vm.refs("network").some(({ id }) => id === network.ref.id),
  );
  const refs = neighbours.map(({ self }) => self);
  const ofLabs = (await readAll(vcenter, refs, ["name", UUID, "config.template", "config.extraConfig"])).filter(
    labIdOf,
  );
  const running = neighbours.filter((vm) => vm.text("runtime.powerState") === "poweredOn");
  const holders = new Map([
    ...running.map((vm) => [vm.text("guest.ipAddress"), vm] as const),
    ...ofLabs.map((vm) => [addressIn(optionsOf(vm)[KEYS.identity] ?? ""), vm] as const),
  ]);
  for (const { name, address } of planned) {
    const holder = holders.get(address);
    if (!holder) continue;
    const { [KEYS.lab]: lab, [KEYS.owner]: owner } = ofLabs.includes(holder) ? optionsOf(holder) : {};
    const isOff = !running.some(({ self }) => self.id === holder.self.id);
    if (isOff && lab === lender) continue;
    const whose = lab ? ` It belongs to the lab ${lab} of ${owner}${isOff ? ", and is only switched off" : ""}.` : "";
    const message = `${address}, planned for ${name}, is in use by the VM "${unescapeName(holder.text("name"))}" (${holder.self.id}).${whose}`;
    const fix = `Choose other addresses, as with network.firstAddress, or remove that ${lab ? "lab" : "VM"}.`;
    findings.fail("address-taken", "network", message, fix);
  }
}
