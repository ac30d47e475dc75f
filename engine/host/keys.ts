import { createPrivateKey, createPublicKey, hkdfSync, randomBytes } from "node:crypto";
import type { KeyPair } from "../contracts/target.js";

const TYPE = "ssh-ed25519";
const KEY_BYTES = 32;
// RFC 8410: what comes before the private key in its PKCS #8 form.
const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

/** The one secret from which all of a lab's SSH keys follow. */
export function newSeed(): string {
  return randomBytes(KEY_BYTES).toString("hex");
}

/**
 * The same seed and label always give the same text. The encoding is ours because ssh2's is random, and drops the
 * leading zeros of a public key.
 */
export function deriveKeyPair(seed: string, label: string): KeyPair {
  const secret = Buffer.from(hkdfSync("sha256", seed, "labwright ssh key", label, KEY_BYTES));
  const key = createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, secret]), format: "der", type: "pkcs8" });
  const point = createPublicKey(key).export({ format: "der", type: "spki" }).subarray(-KEY_BYTES);
  return { privateKey: privateKeyFile(secret, point), publicKey: `${TYPE} ${fields(TYPE, point).toString("base64")}` };
}

/** OpenSSH's PROTOCOL.key, unencrypted. */
function privateKeyFile(secret: Buffer, point: Buffer): string {
  // The pair of check numbers only serves to detect a wrong passphrase.
  const checks = Buffer.alloc(8);
  const section = Buffer.concat([checks, fields(TYPE, point, Buffer.concat([secret, point]), "")]);
  const padding = Buffer.from([1, 2, 3, 4, 5, 6, 7]).subarray(0, -section.length & 7);
  const body = Buffer.concat([
    Buffer.from("openssh-key-v1\0"),
    fields("none", "none", ""),
    uint32(1),
    fields(fields(TYPE, point), Buffer.concat([section, padding])),
  ]);
  const lines = body.toString("base64").replace(/.{1,70}/g, "$&\n");
  return `-----BEGIN OPENSSH PRIVATE KEY-----\n${lines}-----END OPENSSH PRIVATE KEY-----\n`;
}

function fields(...values: (string | Buffer)[]): Buffer {
  return Buffer.concat(values.flatMap((value) => [uint32(Buffer.byteLength(value)), Buffer.from(value)]));
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
