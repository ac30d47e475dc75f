import { z } from "zod";
import type { TargetDescription } from "../../contracts/description.js";
import { filePath, HOST_PATTERN, line, secret, textOf } from "../../spec/fields.js";

const server = textOf(
  new RegExp(`^${HOST_PATTERN}(?::\\d{1,5})?$`),
  "vCenter's host or host:port with no https://, such as vcenter.example.test",
);

const thumbprint = textOf(
  /^[0-9A-Fa-f]{2}(?::?[0-9A-Fa-f]{2}){31}$/,
  "the certificate's SHA-256 fingerprint: 32 pairs of hex digits, where SHA-1 has 20",
).overwrite((text) =>
  text
    .toUpperCase()
    .replaceAll(":", "")
    .replace(/..(?!$)/g, "$&:"),
);

const nameOf = (what: string): z.ZodString => line(`the name of the ${what}, as vCenter shows it`);

const settings = z
  .strictObject({
    server: server.describe("vCenter's host, or host:port."),
    user: line("a vCenter account, such as lab@vsphere.local").describe("The vCenter account."),
    password: secret.describe("The account's password."),
    thumbprint: thumbprint.optional().describe("The SHA-256 fingerprint of vCenter's certificate."),
    caFile: filePath.optional().describe("The CA that signed vCenter's certificate, in place of a thumbprint."),
    datacenter: nameOf("datacenter").describe("The datacenter."),
    cluster: nameOf("cluster").describe("The compute cluster."),
    resourcePool: nameOf("resource pool").optional().describe("A resource pool. By default, the cluster's own."),
    datastore: nameOf("datastore").describe("The datastore for the machines' disks."),
    network: nameOf("network").describe("The port group or segment that the machines join."),
    folder: nameOf("folder").optional().describe("The VM folder. By default, the datacenter's top one."),
    template: nameOf("template").describe("The template to clone."),
    clone: z.enum(["linked", "full"]).default("linked").describe("Linked clones share the template's disk."),
  })
  .refine(({ thumbprint, caFile }) => thumbprint === undefined || caFile === undefined, {
    path: ["caFile"],
    error: "Keep either thumbprint or caFile, not both.",
  });

export type VsphereSettings = z.output<typeof settings>;

export const vsphere = {
  kind: "vsphere" as const,
  settings,
  network: { kind: "joined" },
  can: { internalAddresses: false, dhcp: true, nodeLogins: false },
  defaultOs: "ubuntu-24.04",
  defaultSize: { cpus: 2, memoryMiB: 4096, diskGiB: 40 },
} satisfies TargetDescription;
