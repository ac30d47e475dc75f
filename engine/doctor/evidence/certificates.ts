import { X509Certificate } from "node:crypto";
import { posix } from "node:path";
import type { NodeLayout } from "../../contracts/node-layout.js";
import { type Failure, isFailure } from "../../kubernetes/observation.js";
import type { Certificate, LabOutline, NodeEvidence } from "./evidence.js";

/** From the answer to `certificates`. A file that holds none is passed over, unless it is the CA's. */
export function certificatesOnNode(answer: string | Failure, { caFile }: NodeLayout): NodeEvidence["certificates"] {
  if (isFailure(answer)) return answer;
  const files = answer.split(/^file /m).slice(1);
  const found = files.map((file) => {
    const [name = "", ...pem] = file.split("\n");
    return { name, certificate: describe(name, pem.join("\n")) };
  });
  const ca = found.find(({ name }) => name === posix.basename(caFile));
  if (ca && !ca.certificate) return { error: `${caFile} is not a certificate` };
  return { ca: ca?.certificate, others: found.flatMap((file) => (file === ca ? [] : (file.certificate ?? []))) };
}

export function certificatesIssued(state: string, layout: NodeLayout): LabOutline["issued"] {
  const pems = layout.certificatesIn?.(state);
  if (!pems) return undefined;
  const ca = describe("the CA", pems.ca);
  return ca && { ca, others: Object.entries(pems.others).flatMap(([name, pem]) => describe(name, pem) ?? []) };
}

function describe(name: string, pem: string): Certificate | undefined {
  try {
    const { fingerprint256: fingerprint, validFrom, validTo } = new X509Certificate(pem);
    return {
      name,
      fingerprint,
      notBefore: new Date(validFrom).toISOString(),
      notAfter: new Date(validTo).toISOString(),
    };
  } catch {
    return undefined;
  }
}
