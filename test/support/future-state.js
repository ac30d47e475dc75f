import { sign, X509Certificate } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const FIVE_HOURS = 5 * 3600_000;

/** Leaves the cluster.rkestate that rke would make on a machine whose clock is five hours ahead. */
export async function writeFutureState({ lab, startRke }) {
  const file = join(lab.folder, "cluster.rkestate");
  writeFileSync(file, "");
  const { failed, all } = await (await startRke("up", "--init")).rke;
  if (failed) throw new Error(all);

  const state = JSON.parse(readFileSync(file, "utf8"));
  const entries = Object.values(state.desiredState.certificatesBundle);
  const authorities = entries.map(({ certificatePEM, keyPEM }) => ({
    certificate: new X509Certificate(certificatePEM),
    keyPEM,
  }));
  for (const entry of entries) {
    const certificate = new X509Certificate(entry.certificatePEM);
    const issuer = authorities.find((authority) => certificate.verify(authority.certificate.publicKey));
    entry.certificatePEM = postdated(certificate, issuer.keyPEM);
  }
  writeFileSync(file, JSON.stringify(state));
}

/** The date and the signature keep their lengths, so both are replaced where they stand in the DER. */
function postdated(certificate, issuerKey) {
  const utcTime = (time) => `${new Date(time).toISOString().replace(/^\d\d|[-T:]|\.\d+Z/g, "")}Z`;
  const der = Buffer.from(certificate.raw);
  der.write(utcTime(Date.now() + FIVE_HOURS), der.indexOf(utcTime(Date.parse(certificate.validFrom))));
  const signature = sign("sha256", der.subarray(4, 8 + der.readUInt16BE(6)), issuerKey);
  signature.copy(der, der.length - signature.length);
  return new X509Certificate(der).toString();
}
