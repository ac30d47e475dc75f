import { createHash, randomUUID } from "node:crypto";
import type { LabLabels, MachineRequest } from "../../../contracts/target.js";

/** Keys in a VM's `extraConfig`. They are a stored format. */
export const KEYS = {
  labId: "labwright.lab-id",
  lab: "labwright.lab",
  owner: "labwright.owner",
  expires: "labwright.expires",
  class: "labwright.class",
  node: "labwright.node",
  /** The VM's own instance UUID. A copy inherits the marks but not the UUID, and so is not ours. */
  vm: "labwright.vm",
  identity: "labwright.identity",
  /** The MAC address that the guest's network settings were written for. */
  mac: "labwright.mac",
  /** The instance UUID again, once the guest has its settings and they are cleared from guestinfo. */
  booted: "labwright.booted",
  /** Set on a VM that started empty. Its guest takes no settings from us, so it has no first boot to finish. */
  media: "labwright.media",
  /** The unit numbers of its extra disks, in their order, on the controller of the system's. */
  disks: "labwright.disks",
} as const;

type Subject = Pick<MachineRequest, "node" | "os" | "network">;

/** What cloud-init or the template settle for good. A change of it takes a new VM. */
export function identityOf({ node, os, network }: Subject): string {
  return [os, node.address, network.dhcp ? "dhcp" : "static", node.mac].filter(Boolean).join(" ");
}

/** Of the clone that proves a template. The same each time, so that the next check clears up after a killed one. */
export function trialLabels(lab: string, owner: string): LabLabels {
  return { labId: `template-check ${owner} ${lab}`, lab, owner };
}

export function isTrial({ labId, lab, owner }: LabLabels): boolean {
  return labId === trialLabels(lab, owner).labId;
}

export function addressIn(identity: string): string | undefined {
  return identity.split(" ")[1];
}

export function marksFor(mark: LabLabels, request: Subject, uuid: string): Record<string, string> {
  return {
    [KEYS.labId]: mark.labId,
    [KEYS.lab]: mark.lab,
    [KEYS.owner]: mark.owner,
    [KEYS.expires]: mark.expires ?? "",
    [KEYS.class]: mark.class ?? "",
    [KEYS.node]: request.node.name,
    [KEYS.vm]: uuid,
    [KEYS.identity]: identityOf(request),
    [KEYS.mac]: "",
    [KEYS.media]: "",
    [KEYS.disks]: "",
  };
}

/** The mark again, for people. */
export function annotationFor({ lab, labId, owner, expires }: LabLabels): string {
  const facts = [`Owner: ${owner}`, `Lab ID: ${labId}`, ...(expires ? [`Expires: ${expires}`] : [])];
  return [`Made by Labwright for the lab "${lab}", and removed by \`labwright destroy\`.`, ...facts].join("\n");
}

/**
 * Starts the instance UUID of every VM of the lab. That finds the candidates in one light listing, wherever they have
 * been moved and whatever they are called now, without fetching every other VM's settings.
 */
export function uuidPrefix(mark: LabLabels): string {
  const digits = tag(mark);
  return `${digits.slice(0, 8)}-${digits.slice(8)}`;
}

export function newInstanceUuid(mark: LabLabels): string {
  const prefix = uuidPrefix(mark);
  return prefix + randomUUID().slice(prefix.length);
}

/** A folder can carry the lab's ID only in its name. */
export function labFolderName(mark: LabLabels): string {
  return `${mark.lab}-${tag(mark)}`;
}

function tag({ labId }: LabLabels): string {
  return createHash("sha256").update(labId).digest("hex").slice(0, 12);
}
