import { Session } from "../../../engine/targets/vsphere/client/session.js";
import { findDatacenter } from "../../../engine/targets/vsphere/inventory/datacenter.js";
import * as power from "../../../engine/targets/vsphere/machines/power.js";
import { findVm } from "../../../engine/targets/vsphere/machines/vm.js";
import { testContext } from "../context.js";

/** Cuts the power of one of a lab's VMs behind the target's back, on any vCenter. */
export async function powerOff({ target: settings }, mark, nodeName) {
  const vcenter = { session: new Session(settings), context: testContext() };
  try {
    const lab = { ...vcenter, settings, mark, datacenter: await findDatacenter(vcenter, settings.datacenter) };
    await power.powerOff(lab, await findVm(lab, nodeName));
  } finally {
    await vcenter.session.close();
  }
}
