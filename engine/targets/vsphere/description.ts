import { z } from "zod";
import type { TargetDescription } from "../../contracts/description.js";
import {
  filePath,
  flag,
  HOST_PATTERN,
  hostKey,
  hostName,
  line,
  loginName,
  port,
  secret,
  textOf,
  wholeNumber,
} from "../../spec/fields.js";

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

const bastion = z.strictObject({
  address: hostName.describe("The bastion's host name or address."),
  port: port.default(22).describe("The bastion's SSH port."),
  user: loginName.describe("The account on the bastion."),
  keyFile: filePath.optional().describe("The private key for the bastion. Without it, keys come from ssh-agent."),
  passphrase: secret.optional().describe("The passphrase of that key."),
  hostKey: hostKey.optional().describe("The bastion's public host key."),
});

const endpoint = textOf(new RegExp(`^${HOST_PATTERN}:\\d{1,5}$`), "a host and port, such as 127.0.0.1:6443").optional();

const endpoints = z.strictObject({
  api: endpoint.describe("The host:port that leads to the Kubernetes API."),
  http: endpoint.describe("The host:port that leads to ingress over HTTP."),
  https: endpoint.describe("The host:port that leads to ingress over HTTPS."),
});

const settings = z
  .strictObject({
    server: server.describe("The host, or host:port, of vCenter or of a standalone ESXi host."),
    user: line("a vCenter account, such as lab@vsphere.local").describe("The vCenter account."),
    password: secret.describe("The account's password."),
    thumbprint: thumbprint.optional().describe("The SHA-256 fingerprint of vCenter's certificate."),
    caFile: filePath.optional().describe("The CA that signed vCenter's certificate, in place of a thumbprint."),
    datacenter: nameOf("datacenter").optional().describe("The datacenter. By default, the only one."),
    cluster: nameOf("cluster").optional().describe("The compute cluster. By default, the only one."),
    resourcePool: nameOf("resource pool").optional().describe("A resource pool. By default, the cluster's own."),
    datastore: nameOf("datastore").describe("The datastore for the machines' disks."),
    network: nameOf("network").describe("The port group or segment that the machines join."),
    folder: nameOf("folder")
      .optional()
      .describe("The VM folder, made if missing. By default, the datacenter's top one."),
    template: nameOf("template").optional().describe("The template to clone. Optional where the machines boot an ISO."),
    library: nameOf("content library").optional().describe("The content library that has the template as an item."),
    clone: z
      .enum(["linked", "full"])
      .optional()
      .describe("By default, clones are linked, unless a node needs a larger disk than the template has."),
    antiAffinity: flag
      .optional()
      .describe("Keeps the etcd nodes on different hosts. By default, where DRS, the hosts and the privileges allow."),
    tags: z
      .record(z.string(), z.union([nameOf("tag"), z.array(nameOf("tag"))]))
      .optional()
      .describe("Tags of the site for every VM, by category, such as {backup: never}."),
    overcommit: flag.default(false).describe("Go on, with a warning, when the hosts lack free memory."),
    bootTimeoutSeconds: wholeNumber(1, 86_400).default(600).describe("How long cloud-init may take on the first boot."),
    bastion: bastion.optional().describe("An SSH host through which the machines are reached."),
    endpoints: endpoints.optional().describe("Port forwards or a load balancer in front of the lab."),
  })
  .refine(({ thumbprint, caFile }) => thumbprint === undefined || caFile === undefined, {
    path: ["caFile"],
    error: "Keep either thumbprint or caFile, not both.",
  });

export type VsphereSettings = z.output<typeof settings>;

export const vsphere = {
  kind: "vsphere" as const,
  load: () => import("./index.js"),
  loadInventory: () => import("./all-labs.js"),
  settings,
  network: { kind: "joined" },
  can: { internalAddresses: false, dhcp: true, nodeLogins: false, bootMedia: true, extraDisks: true, placement: true },
  cloneSettings: ["template"],
  firstBootNetwork: ["dhcp"],
  placeSettings: ["server", "datacenter"],
  defaultOs: "ubuntu-24.04",
  defaultSize: { cpus: 2, memoryMiB: 4096, diskGiB: 40 },
} satisfies TargetDescription;
