import { KeyObject, webcrypto, X509Certificate } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import { createSecureContext } from "node:tls";
import { messageOf, refusal } from "../engine/contracts/error.js";
import { writePrivate } from "../engine/workstation/private-file.js";
import { readUserText } from "../engine/workstation/user-text.js";

const DAY_MS = 86_400_000;
const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

export interface Certificate {
  cert: string;
  key: string;
}

export function readCertificate(files: Certificate): Certificate {
  const pair = { cert: readUserText(files.cert), key: readUserText(files.key) };
  try {
    createSecureContext(pair);
    return pair;
  } catch (error) {
    const message = `${files.cert} and ${files.key} are no certificate with its key: ${messageOf(error)}`;
    throw refusal("portal.certificate", message, "Give both in PEM, and the key without a passphrase.");
  }
}

/** It is kept, so that a browser which has accepted it asks no more. */
export async function ownCertificate(folder: string, names: string[]): Promise<Certificate & { fingerprint: string }> {
  const path = join(folder, "certificate.pem");
  const fits = ({ validTo, subjectAltName = "" }: X509Certificate): boolean =>
    Date.parse(validTo) > Date.now() + 30 * DAY_MS &&
    names.every((name) => `${subjectAltName},`.toLowerCase().includes(`:${name},`));
  if (!existsSync(path) || !fits(new X509Certificate(readFileSync(path)))) writePrivate(path, await selfSigned(names));
  const both = readFileSync(path, "utf8");
  return { cert: both, key: both, fingerprint: new X509Certificate(both).fingerprint256 };
}

async function selfSigned(names: string[]): Promise<string> {
  const x509 = await import("@peculiar/x509");
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    ...{ name: "CN=Labwright portal", keys, signingAlgorithm: ALGORITHM },
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + 365 * DAY_MS),
    extensions: [
      new x509.SubjectAlternativeNameExtension(
        names.map((value) => ({ type: isIP(value) ? x509.IP : x509.DNS, value }) as const),
      ),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
    ],
  });
  return `${certificate.toString("pem")}\n${KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }).toString()}`;
}
