import { z } from "zod";
import type { TargetDescription } from "../../contracts/description.js";
import { filePath, hostKey, hostName, loginName, port, secret } from "../../spec/fields.js";

const settings = z.strictObject({
  user: loginName.default("root").describe("The account to log in as: root, or one with passwordless sudo."),
  keyFile: filePath.optional().describe("The private key. Without it, keys come from ssh-agent."),
  passphrase: secret.optional().describe("The passphrase of the private key."),
  port: port.default(22).describe("The SSH port of the nodes."),
  bastion: z
    .strictObject({
      address: hostName.describe("The bastion's host name or address."),
      port: port.default(22).describe("The bastion's SSH port."),
      user: loginName.optional().describe("The account on the bastion. By default, the target's."),
      keyFile: filePath.optional().describe("The private key for the bastion. By default, the target's."),
      passphrase: secret.optional().describe("The passphrase of that key."),
      hostKey: hostKey.optional().describe("The bastion's public host key."),
    })
    .optional()
    .describe("An SSH host through which the nodes are reached."),
});

export type ExistingSettings = z.output<typeof settings>;

export const existing = {
  kind: "existing" as const,
  load: () => import("./index.js"),
  settings,
  network: { kind: "given" },
  can: { internalAddresses: true, dhcp: false, nodeLogins: true },
  defaultOs: "ubuntu-24.04",
  defaultSize: { cpus: 2, memoryMiB: 4096, diskGiB: 40 },
} satisfies TargetDescription;
