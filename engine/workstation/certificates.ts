import { X509Certificate } from "node:crypto";
import { messageOf, refusal } from "../contracts/error.js";
import { readText } from "./user-text.js";

/** Only the certificates: a key kept in the same file stays here. */
export function readRegistryCa(file: string): string {
  try {
    const blocks = readText(file).match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
    if (!blocks) throw new Error("it holds no certificate");
    return blocks.map((block) => new X509Certificate(block).toString()).join("");
  } catch (error) {
    const message = `Cannot use ${file} as the registry's CA: ${messageOf(error)}`;
    const fix = "Point `registry.caFile` at the CA's certificate, in PEM form.";
    throw refusal("registry.ca", message, fix, file);
  }
}
