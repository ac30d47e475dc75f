import type { NodePlan } from "../../../contracts/plan.js";
import { unescapeName } from "../client/names.js";
import { list, type Vcenter } from "../client/properties.js";
import type { Findings } from "../findings.js";
import type { Datacenter } from "../inventory/datacenter.js";
import type { Network } from "../inventory/network.js";

/** Sees only the VMs whose VMware Tools report an address, and of each only the main one. */
export async function checkAddresses(
  vcenter: Vcenter,
  planned: Pick<NodePlan, "name" | "address">[],
  { datacenter, network, ownIds }: { datacenter: Datacenter; network: Network; ownIds: string[] },
  findings: Findings,
): Promise<void> {
  const wanted = { VirtualMachine: ["name", "network", "guest.ipAddress", "runtime.powerState"] };
  const neighbours = (await list(vcenter, datacenter.vmFolder, wanted))
    .filter((vm) => vm.text("runtime.powerState") === "poweredOn" && !ownIds.includes(vm.self.id))
    .filter((vm) => vm.refs("network").some(({ id }) => id === network.ref.id));
  for (const { name, address } of planned) {
    const holder = neighbours.find((vm) => vm.text("guest.ipAddress") === address);
    if (!holder) continue;
    const message = `${address}, planned for ${name}, is in use by the VM "${unescapeName(holder.text("name"))}" (${holder.self.id}).`;
    findings.fail("address-taken", "network", message, "Choose other addresses, or remove that VM.");
  }
}
