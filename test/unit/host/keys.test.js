import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import ssh2 from "ssh2";
import { expect, test } from "vitest";
import { deriveKeyPair, newSeed } from "../../../engine/host/keys.js";
import { scratchFolder } from "../../support/ssh/workstation.js";

function withLeadingZero() {
  for (let label = 0; ; label++) {
    const pair = deriveKeyPair("seed", String(label));
    if (Buffer.from(pair.publicKey.split(" ")[1], "base64").at(-32) === 0) return pair;
  }
}

test("a key depends on its seed and label alone", () => {
  const seed = newSeed();
  expect(deriveKeyPair(seed, "login")).toEqual(deriveKeyPair(seed, "login"));
  expect(deriveKeyPair(seed, "host").publicKey).not.toBe(deriveKeyPair(seed, "login").publicKey);
  expect(deriveKeyPair(newSeed(), "login").publicKey).not.toBe(deriveKeyPair(seed, "login").publicKey);
});

test("the derivation is frozen, since a change would lock every lab out of its machines", () => {
  expect(deriveKeyPair("seed", "login").publicKey).toMatchInlineSnapshot(
    `"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIJrOckxX/69W8sSg3JNUs4pcvy5tvPP3CRI3i3ssMIQr"`,
  );
});

test.for([
  ["an ordinary key", deriveKeyPair("seed", "login")],
  ["a key whose first byte is zero", withLeadingZero()],
])("OpenSSH and ssh2 both read %s", ([, { privateKey, publicKey }]) => {
  const file = join(scratchFolder(), "key");
  writeFileSync(file, privateKey, { mode: 0o600 });
  expect(execaSync("ssh-keygen", ["-y", "-f", file]).stdout.trim()).toBe(publicKey);
  const signature = ssh2.utils.parseKey(privateKey).sign("text");
  expect(ssh2.utils.parseKey(publicKey).verify("text", signature)).toBe(true);
});
