import { createHash, randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { create } from "tar";

export const sha256 = (content) => createHash("sha256").update(content).digest("hex");

const CIM = "http://schemas.dmtf.org/wbem/wscim/1/cim-schema/2";

const item = (fields) =>
  `<Item>${Object.entries(fields)
    .map(([name, value]) => `<rasd:${name}>${value}</rasd:${name}>`)
    .join("")}</Item>`;

// Shaped like a cloud image's: one 10 GiB disk, one network, an optional serial port and a vApp property.
const descriptor = (diskBytes) => `<?xml version="1.0" encoding="UTF-8"?>
<Envelope xmlns="http://schemas.dmtf.org/ovf/envelope/1" xmlns:ovf="http://schemas.dmtf.org/ovf/envelope/1"
    xmlns:rasd="${CIM}/CIM_ResourceAllocationSettingData" xmlns:vssd="${CIM}/CIM_VirtualSystemSettingData"
    xmlns:vmw="http://www.vmware.com/schema/ovf">
  <References><File ovf:href="disk.vmdk" ovf:id="file1" ovf:size="${diskBytes}"/></References>
  <DiskSection>
    <Info>Disks</Info>
    <Disk ovf:capacity="${10 * 2 ** 30}" ovf:capacityAllocationUnits="byte" ovf:diskId="disk1" ovf:fileRef="file1"/>
  </DiskSection>
  <NetworkSection><Info>Networks</Info><Network ovf:name="R&amp;D net"/></NetworkSection>
  <VirtualSystem ovf:id="image">
    <Info>A cloud image</Info>
    <OperatingSystemSection ovf:id="94" vmw:osType="ubuntu64Guest"><Info>System</Info></OperatingSystemSection>
    <ProductSection>
      <Info>Settings</Info>
      <Property ovf:key="hostname" ovf:type="string" ovf:userConfigurable="true" ovf:value="ubuntuguest"/>
    </ProductSection>
    <VirtualHardwareSection>
      <Info>Hardware</Info>
      <System><vssd:VirtualSystemType>vmx-10</vssd:VirtualSystemType></System>
      ${item({ ElementName: "SCSI", InstanceID: 1, ResourceSubType: "VirtualSCSI", ResourceType: 6 })}
      ${item({ ElementName: "Disk", HostResource: "ovf:/disk/disk1", InstanceID: 2, Parent: 1, ResourceType: 17 })}
      ${item({ Connection: "R&amp;D net", ElementName: "NIC", InstanceID: 3, ResourceSubType: "VmxNet3", ResourceType: 10 })}
      ${item({ AutomaticAllocation: false, ElementName: "serial0", InstanceID: 4, ResourceType: 21 }).replace("<Item", '$& ovf:required="false"')}
    </VirtualHardwareSection>
  </VirtualSystem>
</Envelope>`;

/** Writes a small OVA below `parent`. `manifest` is "right", "wrong" or "none". */
export function makeOva(parent, { manifest = "right" } = {}) {
  const folder = mkdtempSync(join(parent, "ova-"));
  const disk = randomBytes(3 * 2 ** 20 + 17);
  const ovf = descriptor(disk.length);
  const sums = `SHA256(image.ovf)= ${sha256(ovf)}\nSHA256(disk.vmdk)= ${sha256(manifest === "right" ? disk : "")}\n`;
  const members = { "image.ovf": ovf, ...(manifest !== "none" && { "image.mf": sums }), "disk.vmdk": disk };
  for (const [name, content] of Object.entries(members)) writeFileSync(join(folder, name), content);
  const file = join(folder, "image.ova");
  create({ file, cwd: folder, sync: true, portable: true }, Object.keys(members));
  return { file, folder, sha256: sha256(readFileSync(file)), diskSha256: sha256(disk) };
}
