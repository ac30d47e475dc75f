import { z } from "zod";
import type { TargetDescription } from "../../contracts/description.js";
import { port } from "../../spec/fields.js";
import { rke2Settings } from "./images/rke2-settings.js";
import { guestSettings, KUBERNETES_VERSIONS, PROBE_IMAGE, rkeSettings } from "./images/settings.js";

const settings = z.strictObject({
  images: z
    .enum(["bundled", "upstream"])
    .optional()
    .describe("The images that rke runs: those that Labwright builds, the default, or Rancher's own from Docker Hub."),
  ports: z
    .strictObject({
      ssh: port.optional().describe("For the SSH bastion."),
      api: port.optional().describe("For the Kubernetes API."),
      http: port.optional().describe("For HTTP ingress."),
      https: port.optional().describe("For HTTPS ingress."),
    })
    .superRefine((ports, context) => {
      const entries = Object.entries(ports).filter(([, number]) => number !== undefined);
      for (const [name, number] of entries) {
        const first = entries.find(([, other]) => other === number)?.[0];
        const message = `Choose another port: ${first} has this one.`;
        if (first !== name) context.addIssue({ code: "custom", path: [name], message });
      }
    })
    .optional()
    .describe("The ports on 127.0.0.1 that lead into the lab. Free ones are chosen for those left out."),
});

export type LocalSettings = z.output<typeof settings>;

const SYSTEM = { systems: ["debian-13"], docker: ["26.1.5"] };

export const local = {
  kind: "local" as const,
  load: () => import("./index.js"),
  loadInventory: () => import("./all-labs.js"),
  settings,
  network: { kind: "own", defaultSubnet: "172.28.0.0/24" },
  can: { internalAddresses: false, dhcp: false, nodeLogins: false },
  firstBootNetwork: ["gateway"],
  onLoopback: true,
  isOnWorkstation: true,
  keepsCheckpoints: true,
  defaultOs: "debian-13",
  defaultSize: { cpus: 2, memoryMiB: 2048, diskGiB: 10 },
  images: {
    ...SYSTEM,
    distros: {
      rke: { versions: KUBERNETES_VERSIONS, probeImage: PROBE_IMAGE, settings: rkeSettings },
      rke2: { settings: rke2Settings },
    },
  },
  imagesWith: ({ images }) =>
    images === "upstream"
      ? { ...SYSTEM, arePulled: true, distros: { rke: { settings: guestSettings }, rke2: { settings: rke2Settings } } }
      : undefined,
} satisfies TargetDescription;
