import { createHmac } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { refusal } from "../../engine/contracts/error.js";
import type { Machine } from "../../engine/contracts/host.js";
import { vmMemoryMiB, type NodePlan, type Plan } from "../../engine/contracts/plan.js";
import type { MachineRequest } from "../../engine/contracts/target.js";
import { LOGIN_USER } from "../../engine/host/cloud-config.js";
import { deriveKeyPair } from "../../engine/host/keys.js";
import { macOf } from "../../engine/plan/addresses.js";
import type { VsphereSettings } from "../../engine/targets/vsphere/description.js";
import { guestinfo } from "../../engine/targets/vsphere/machines/cloud-init.js";
import { identityOf } from "../../engine/targets/vsphere/machines/labels.js";
import { bastionLogin } from "../../engine/targets/vsphere/site.js";
import { withoutStackTrace } from "../run-error.js";

interface Disk {
  size: number;
  thinProvisioned: boolean;
  eagerlyScrub: boolean;
}

/** What `getVirtualMachine` returns for the template. */
export interface Template {
  id: string;
  guestId: string;
  firmware?: string;
  scsiType: string;
  disks: Disk[];
  vappTransports: string[];
}

export interface VspherePlace {
  template: pulumi.Input<Template>;
  resourcePoolId: pulumi.Input<string>;
  datastoreId: pulumi.Input<string>;
  networkId: pulumi.Input<string>;
  /** A secret that never changes, such as a RandomPassword's. The lab's SSH keys follow from it. */
  seed: pulumi.Input<string>;
}

export interface VirtualMachineArgs extends Pick<VspherePlace, "resourcePoolId" | "datastoreId"> {
  name: string;
  folder?: string;
  annotation: string;
  numCpus: number;
  memory: number;
  guestId: pulumi.Output<string>;
  firmware: pulumi.Output<string>;
  scsiType: pulumi.Output<string>;
  disks: pulumi.Output<(Disk & { label: string; unitNumber: number })[]>;
  cdroms: pulumi.Output<{ clientDevice: boolean }[]>;
  clone: pulumi.Output<{ templateUuid: string; linkedClone: boolean }>;
  networkInterfaces: {
    networkId: pulumi.Input<string>;
    adapterType: string;
    useStaticMac: boolean;
    macAddress: string;
  }[];
  extraConfig: pulumi.Output<Record<string, string>>;
  waitForGuestNetTimeout: number;
}

/**
 * A guest reads its settings once, and a change of `extraConfig` or `clone` would reboot or replace it. What does need
 * a new VM is in the annotation, and the new one has the old one's name and address.
 */
export const VM_OPTIONS = {
  ignoreChanges: ["extraConfig", "clone"],
  replaceOnChanges: ["annotation"],
  deleteBeforeReplace: true,
  additionalSecretOutputs: ["extraConfig"],
};

/** For `vsphere.VirtualMachine`, together with VM_OPTIONS. */
export function virtualMachineArgs(plan: Plan, node: NodePlan, place: VspherePlace): VirtualMachineArgs {
  const { folder, clone } = settingsOf(plan);
  const template = pulumi.output(place.template);
  const macAddress = node.mac ?? macOf(node);
  return {
    // Without one, Pulumi adds a random suffix.
    name: node.name,
    folder,
    annotation: `Node of the lab "${plan.name}": ${identityOf({ ...plan, node })}`,
    numCpus: node.size.cpus,
    memory: vmMemoryMiB(node.size),
    resourcePoolId: place.resourcePoolId,
    datastoreId: place.datastoreId,
    // The provider would impose its own defaults on the clone.
    guestId: template.guestId,
    firmware: template.apply(({ firmware }) => firmware ?? "bios"),
    scsiType: template.scsiType,
    disks: template.apply(({ disks }) =>
      [...disks, ...(node.disksGiB ?? []).map((size) => ({ size, thinProvisioned: true, eagerlyScrub: false }))].map(
        ({ size, thinProvisioned, eagerlyScrub }, unitNumber) => ({
          ...{ label: `disk${unitNumber}`, unitNumber, thinProvisioned, eagerlyScrub },
          size: unitNumber === 0 ? Math.max(size, node.size.diskGiB) : size,
        }),
      ),
    ),
    // A template with vApp properties, such as Ubuntu's OVA, is refused without a drive.
    cdroms: template.apply(({ vappTransports }) => (vappTransports.includes("iso") ? [{ clientDevice: true }] : [])),
    clone: template.apply(({ id, disks: [first] }) => ({
      templateUuid: id,
      // The provider cannot tell beforehand whether the template has the snapshot that a linked clone needs.
      linkedClone: clone === "linked" && withoutStackTrace(() => requireFit(node, first)),
    })),
    networkInterfaces: [{ networkId: place.networkId, adapterType: "vmxnet3", useStaticMac: true, macAddress }],
    extraConfig: pulumi
      .secret(place.seed)
      .apply((seed) =>
        guestinfo(requestOf(plan, node, seed), { uuid: cloudInitId(plan, node, seed), mac: macAddress }),
      ),
    // The address is planned, and Baseline waits for SSH.
    waitForGuestNetTimeout: 0,
  };
}

/** For Baseline. `vmId` tells it when the VM was rebuilt. */
export function machineOf(
  plan: Plan,
  node: NodePlan,
  { seed, vmId }: { seed: pulumi.Input<string>; vmId: pulumi.Input<string> },
): pulumi.Output<Machine> {
  const known = pulumi.secret<unknown>({ plan, seed, vmId }) as pulumi.Output<{
    plan: Plan;
    seed: string;
    vmId: string;
  }>;
  return known.apply(({ plan, seed, vmId }) => {
    const { loginKey, hostKey } = requestOf(plan, node, seed);
    const keys = { privateKey: { value: loginKey.privateKey }, hostKey: hostKey.publicKey };
    const bastion = bastionLogin(settingsOf(plan));
    const login = { host: node.address, port: 22, user: LOGIN_USER, ...keys };
    return { name: node.name, instanceId: vmId, login, ...(bastion && { bastion }) };
  });
}

export function settingsOf({ target }: Plan): VsphereSettings {
  if (target.kind === "vsphere") return target as unknown as VsphereSettings;
  throw new pulumi.RunError(`The plan is for the ${target.kind} target, and @pulumi/vsphere needs one for vsphere.`);
}

function requestOf({ os, network }: Plan, node: NodePlan, seed: string): MachineRequest {
  const keys = { loginKey: deriveKeyPair(seed, "login"), hostKey: deriveKeyPair(seed, `host ${node.name}`) };
  return { node, os, network, site: { endpoints: {} }, ...keys };
}

/** It becomes the guest's machine ID. The VM's own UUID is not known before it has booted. */
function cloudInitId(plan: Plan, node: NodePlan, seed: string): string {
  const digest = createHmac("sha256", seed).update(`${node.name} ${identityOf({ ...plan, node })}`);
  return digest.digest("hex").replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
}

function requireFit({ name, size }: NodePlan, disk: Disk | undefined): true {
  if (size.diskGiB <= (disk?.size ?? 0)) return true;
  throw refusal(
    "upstream.linked-disk",
    `${name} needs a disk of ${size.diskGiB} GiB, and a linked clone keeps the template's ${disk?.size} GiB.`,
    "Remove target.clone, or lower size.disk.",
    name,
  );
}
