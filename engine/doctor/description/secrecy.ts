// Decides what of a lab may be held and shown. In doubt, only a digest is.
import { createHash } from "node:crypto";
import { scrub } from "../evidence/scrub.js";

const NAME = String.raw`(?:pass(?!ive)|pwd|secret|token|credential|auth(?!entication|oriz|ority)|(?<![a-z])key|[a-z]key)`;
export const SECRET_NAME = new RegExp(NAME, "i");
// A path, a switch, a number of few digits or the start of a structure is no secret.
const ASSIGNMENT = new RegExp(
  String.raw`(${NAME}[\w.-]{0,40}["']?\s{0,4}[=:]\s{0,4}["']?)(?![\s"'{[]|/[\w./-]+["',]*$|(?:true|false|yes|no|\d{1,4})["',]*$|$).*`,
  "gim",
);
const DIGEST = / #[0-9a-f]{16}$/;

export function digestOf(text: string): string {
  return `#${createHash("sha256").update(text).digest("hex").slice(0, 16)}`;
}

export function mayHoldSecret(text: string): boolean {
  const rest = text.replace(/=(true|false)$/gm, "");
  return masked(rest) !== rest || rest.includes("PRIVATE KEY");
}

/** The line with its secret masked, and a digest by which a change still shows. */
export function veiled(line: string): string {
  return !DIGEST.test(line) && mayHoldSecret(line) ? `${masked(line)} ${digestOf(line)}` : line;
}

export function withoutDigest(line: string): string {
  return line.replace(DIGEST, "");
}

function masked(text: string): string {
  return scrub(text).replace(ASSIGNMENT, "$1[secret]");
}
