import { createHmac, randomUUID } from "node:crypto";
import { z } from "zod";
import type { KeyPair } from "../../contracts/target.js";
import { deriveKeyPair, newSeed } from "../../host/keys.js";

/** A stored format. The playbooks make the CA, so `id` is what tells our nodes from others. */
const identitySchema = z.object({ format: z.literal(1), id: z.string(), seed: z.string() });
export type Identity = z.output<typeof identitySchema>;

export function newIdentity(): string {
  return JSON.stringify({ format: 1, id: randomUUID(), seed: newSeed() } satisfies Identity);
}

export function parseIdentity(text: string): Identity {
  return identitySchema.parse(JSON.parse(text));
}

/** With which Ansible logs in. It opens the nodes only to the master. */
export function ansibleKey({ seed }: Identity): KeyPair {
  return deriveKeyPair(seed, "ansible");
}

export function madeUpPassword({ seed }: Identity, user: string): string {
  return createHmac("sha256", seed).update(`password of ${user}`).digest("hex").slice(0, 20);
}
