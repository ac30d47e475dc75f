import { z } from "zod";
import { ROLES } from "../contracts/plan.js";
import { address, dnsLabel, domainName, filePath, hostKey, loginName, port, textOf, wholeNumber } from "./fields.js";
import { amount } from "./units.js";

// Kubernetes' own limit.
export const MOST_NODES = 5000;

// One controller takes 15.
const MOST_DISKS = 14;

export const size = z.strictObject({
  cpus: wholeNumber(1, 768).optional().describe("The number of virtual CPUs."),
  memory: amount("4GiB").optional().describe("Memory, such as 4GiB."),
  disk: amount("40GiB").optional().describe("The system disk, such as 40GiB."),
});

export const labSize = size.extend({
  etcd: size.optional().describe("The size of etcd nodes."),
  controlplane: size.optional().describe("The size of control-plane nodes."),
  worker: size.optional().describe("The size of workers."),
  infra: size.optional().describe("The size of infra nodes."),
});

const mac = textOf(
  /^[0-9A-Fa-f][02468ACEace](?:[:-][0-9A-Fa-f]{2}){5}$/,
  "a unicast MAC address, such as 00:50:56:00:00:11",
).overwrite((text) => text.toLowerCase().replaceAll("-", ":"));

// Kubernetes' own rules.
const WORD = "[A-Za-z0-9](?:[\\w.-]{0,61}[A-Za-z0-9])?";
const LABEL_KEY = `(?:[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?/)?${WORD}`;

const labels = z
  .record(
    z.string(),
    textOf(new RegExp(`^(?:${WORD})?$`), "up to 63 letters, digits and inner dots, dashes and underscores").meta({
      type: ["string", "number", "boolean"],
    }),
  )
  .superRefine((all, context) => {
    const params = { cause: "This is not the name of a label." };
    for (const key of Object.keys(all).filter((key) => !new RegExp(`^${LABEL_KEY}$`).test(key)))
      context.addIssue({
        code: "custom",
        path: [key],
        params,
        message: "Write one such as tier or example.test/tier.",
      });
  });

const taint = textOf(
  new RegExp(`^${LABEL_KEY}(?:=(?:${WORD})?)?:(?:NoSchedule|PreferNoSchedule|NoExecute)$`),
  "KEY=VALUE:EFFECT, with NoSchedule, PreferNoSchedule or NoExecute, such as role=db:NoSchedule",
);

const node = z.strictObject({
  name: dnsLabel.optional().describe("The host name. By default, the lab's name and the node's place in the list."),
  kubernetesName: domainName.optional().describe("Its name in Kubernetes, where an adopted cluster has another."),
  address: address.optional().describe("Where SSH and users reach the node. By default, planned from the subnet."),
  internalAddress: address.optional().describe("Where the other nodes reach it, if that differs."),
  roles: z.array(z.enum(ROLES)).optional().describe("By default etcd, controlplane and worker. [] is a spare."),
  labels: labels.optional().describe("Its labels in Kubernetes, such as {tier: web}."),
  taints: z.array(taint).optional().describe("Its taints in Kubernetes, such as role=db:NoSchedule."),
  size: size.optional().describe("Overrides the sizes of the lab and of the node's roles."),
  disks: z
    .array(amount("20GiB"))
    .max(MOST_DISKS, `Write at most ${MOST_DISKS} disks.`)
    .optional()
    .describe("Empty disks beside the system's, such as [20GiB]. On vsphere and desktop."),
  mac: mac.optional().describe("A fixed MAC address, as for a DHCP reservation."),
  port: port.optional().describe("The node's SSH port, if not the target's."),
  user: loginName.optional().describe("The account to log in as, if not the target's."),
  keyFile: filePath.optional().describe("The private key to log in with, if not the target's."),
  hostKey: hostKey.optional().describe("The node's public host key. By default, the one seen at first contact."),
});

const count = `Write a number of nodes from 1 to ${MOST_NODES}, or a list of that many.`;

export const nodes = z.union([
  z.int({ error: count }).min(1, count).max(MOST_NODES, count),
  z.array(node, { error: count }).min(1, count).max(MOST_NODES, count),
]);

export type NodeSpec = z.output<typeof node>;
export type SizeSpec = z.output<typeof size>;
