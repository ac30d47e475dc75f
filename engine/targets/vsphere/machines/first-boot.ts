import type { LabError } from "../../../contracts/error.js";
import { progress } from "../../../contracts/events.js";
import type { NodePlan } from "../../../contracts/plan.js";
import type { MachineRequest } from "../../../contracts/target.js";
import { vsphereError } from "../client/faults.js";
import { optionValues } from "../client/schema.js";
import { poll } from "../client/tasks.js";
import type { Lab } from "../lab.js";
import { guestinfo, NO_USERDATA, READY_KEY } from "./cloud-init.js";
import { annotationFor, KEYS } from "./labels.js";
import { reconfigure, reread, type Vm } from "./vm.js";

/** Repeated before every power-on until a first boot has ended, since one that was cut short has redacted its data. */
export async function prepareFirstBoot(lab: Lab, vm: Vm, request: MachineRequest): Promise<void> {
  const mac = vm.adapter?.text("macAddress").toLowerCase() ?? "";
  await reconfigure(lab, vm, {
    annotation: annotationFor(lab.mark),
    // vSphere's storage driver for Kubernetes finds its disks by UUID.
    flags: { diskUuidEnabled: true },
    extraConfig: optionValues({ [KEYS.mac]: mac, ...guestinfo(request, { uuid: vm.uuid, mac }) }),
    // Before cloud-init 25.1, an OVA's vApp properties win over guestinfo.
    vAppConfigRemoved: vm.hasVApp || undefined,
  });
}

export function isPrepared(vm: Vm): boolean {
  return vm.fromMedia || Boolean(vm.options[KEYS.mac]);
}

/** cloud-init redacts the host's private key itself, but only we can take it out of the VM's configuration for good. */
export async function finishFirstBoot(lab: Lab, vm: Vm, node: NodePlan): Promise<void> {
  let latest = vm;
  let shown = "";
  const done = await poll(lab.context, lab.settings.bootTimeoutSeconds, async () => {
    latest = await reread(lab, vm);
    if (isSetUp(latest, node)) return true;
    if (!latest.running) {
      throw vsphereError("powered-off", `${node.name} went off during its first boot.`, "Run the command again.", true);
    }
    const seen = observe(latest);
    if (seen !== shown) progress(lab.context, `waiting for cloud-init on ${node.name}: ${seen}`);
    shown = seen;
    return undefined;
  });
  if (!done) throw neverSetUp(lab, latest);
  await reconfigure(lab, vm, { extraConfig: optionValues({ ...NO_USERDATA, [KEYS.booted]: vm.uuid }) });
}

/** The guest says so, or VMware Tools reports the name and address that only our settings can have given it. */
function isSetUp({ options, uuid, guest }: Vm, node: NodePlan): boolean {
  if (options[READY_KEY] === uuid) return true;
  const addresses = guest?.all("net").flatMap((adapter) => adapter.all("ipAddress").map(({ value }) => value));
  return guest?.text("hostName").split(".")[0] === node.name && addresses?.includes(node.address) === true;
}

function observe(vm: Vm): string {
  if (wasRead(vm)) return "it has read its settings and has not finished";
  const tools = vm.guest?.text("toolsRunningStatus") === "guestToolsRunning";
  return tools ? "VMware Tools runs, but nothing has read the settings" : "VMware Tools is not running";
}

function wasRead(vm: Vm): boolean {
  return vm.options["guestinfo.userdata"] === "---";
}

function neverSetUp({ settings }: Lab, vm: Vm): LabError {
  const message = `cloud-init did not set ${vm.node} up within ${settings.bootTimeoutSeconds} s: ${observe(vm)}.`;
  const fix = wasRead(vm)
    ? "Look at the VM's console. If it is only slow, raise target.bootTimeoutSeconds and run the command again."
    : `The template "${settings.template}" needs open-vm-tools, and cloud-init 21.3 or later with its VMware datasource enabled. Correct it, take a new snapshot for the linked clones to start from, and run \`labwright recreate\`.`;
  return vsphereError("first-boot", message, fix);
}
