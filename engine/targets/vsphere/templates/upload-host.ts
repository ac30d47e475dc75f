import { X509Certificate } from "node:crypto";
import { messageOf } from "../../../contracts/error.js";
import { listOf } from "../../../contracts/phrases.js";
import { vsphereError } from "../client/faults.js";
import { read } from "../client/properties.js";
import { TrustingAgent, type Trust } from "../client/trust.js";
import type { Ref } from "../client/xml.js";
import type { EsxiHost } from "../inventory/compute.js";
import type { Lab } from "../lab.js";

export interface UploadHost {
  ref: Ref;
  trust: Trust;
}

/** The disk goes straight to an ESXi host. Returns the first that this machine reaches, before anything is downloaded. */
export async function hostForUpload(place: Omit<Lab, "mark">, hosts: EsxiHost[]): Promise<UploadHost> {
  if (place.datacenter.standalone) return { ref: hosts[0]!.ref, trust: place.settings };
  const tries = hosts.map(async ({ ref, server }) => {
    const trust = await trustIn(place, ref);
    const { hostname: host, port } = new URL(`https://${server}`);
    (await new TrustingAgent(trust).open({ host, port: port || 443 })).destroy();
    return { ref, trust };
  });
  return Promise.any(tries).catch(({ errors }: AggregateError) => {
    const message = `The template's disk goes straight to an ESXi host, and this machine can use none: ${listOf(errors.map(messageOf), "; ")}`;
    const fix =
      "Have the hosts' names resolve and their port 443 opened for this machine. Or put the OVA into a content library, and set target.library.";
    throw vsphereError("host-unreachable", message, fix);
  });
}

/** vCenter vouches for its hosts. Where SHA-1 is turned off, it has no thumbprint of theirs, only their certificates. */
async function trustIn(place: Omit<Lab, "mark">, ref: Ref): Promise<Trust> {
  const host = await read(place, ref, ["summary", "config.certificate"]);
  const pem = Buffer.from(host?.items("config.certificate").map(({ value }) => Number(value)) ?? []);
  const thumbprint =
    host?.text("summary", "config", "sslThumbprint") || (pem.length > 0 && new X509Certificate(pem).fingerprint256);
  return thumbprint ? { thumbprint } : { caFile: place.settings.caFile };
}
