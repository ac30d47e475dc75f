import { z } from "zod";
import type { TargetDescription } from "../../contracts/description.js";
import { filePath, flag, textOf, wholeNumber } from "../../spec/fields.js";
import { findNat } from "./vmware/nat.js";

const settings = z
  .strictObject({
    vmrunFile: filePath.optional().describe("vmrun, if it is neither on PATH nor where VMware installs it."),
    dhcpFile: filePath.optional().describe("VMware's DHCP settings for its NAT network, if they are elsewhere."),
    imageUrl: textOf(/^https?:\/\/\S+[^/\s]$/, "the http or https URL of a cloud image")
      .optional()
      .describe("A cloud image, as VMDK or qcow2. By default, Ubuntu's own."),
    imageFile: filePath.optional().describe("A cloud image on this machine, in place of imageUrl."),
    imageSha256: textOf(/^[0-9A-Fa-f]{64}$/, "the 64 hex digits of the image's SHA-256")
      .toLowerCase()
      .optional()
      .describe("The image's checksum. By default, a download is checked against the SHA256SUMS beside it."),
    overcommit: flag.default(false).describe("Go on, with a warning, when this machine lacks the memory."),
    bootTimeoutSeconds: wholeNumber(1, 86_400).default(600).describe("How long cloud-init may take on the first boot."),
  })
  .refine(({ imageUrl, imageFile }) => imageUrl === undefined || imageFile === undefined, {
    path: ["imageFile"],
    error: "Keep either imageUrl or imageFile, not both.",
  });

export type DesktopSettings = z.output<typeof settings>;

export const desktop = {
  kind: "desktop" as const,
  load: () => import("./index.js"),
  settings,
  network: { kind: "found", name: "VMware's NAT network", find: findNat },
  can: { internalAddresses: false, dhcp: false, nodeLogins: false, extraDisks: true },
  firstBootNetwork: ["gateway"],
  sleepsWithWorkstation: true,
  isOnWorkstation: true,
  defaultOs: "ubuntu-24.04",
  defaultSize: { cpus: 2, memoryMiB: 3072, diskGiB: 30 },
} satisfies TargetDescription;
