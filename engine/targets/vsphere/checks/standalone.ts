import { pick } from "es-toolkit";
import { GET_A_LICENCE } from "../client/faults.js";
import { read } from "../client/properties.js";
import { Findings } from "../findings.js";
import type { Lab } from "../lab.js";

// The free editions of ESXi 6, and of 7 and 8.
const FREE_EDITION = /^esx(Basic|\.hypervisor)/;

export async function checkStandalone(place: Omit<Lab, "mark">, findings: Findings): Promise<void> {
  const { session, settings } = place;
  const manager = await read(place, await session.service("licenseManager"), ["licenses"]);
  const editions = manager?.items("licenses").map((licence) => licence.text("editionKey")) ?? [];
  if (editions.length > 0 && editions.every((edition) => FREE_EDITION.test(edition)))
    findings.fail("licence", "target.server", `${settings.server} has ESXi's free licence.`, GET_A_LICENCE);
  const needsVcenter = { ...pick(settings, ["folder", "library", "tags"]), clone: settings.clone === "linked" };
  for (const [key] of Object.entries(needsVcenter).filter(([, value]) => value)) {
    const message = `${settings.server} is a standalone ESXi host, and target.${key} takes a vCenter.`;
    findings.fail("esxi", `target.${key}`, message, "Remove it, or name the vCenter that manages this host.");
  }
}
