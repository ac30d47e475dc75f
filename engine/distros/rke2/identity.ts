import { randomBytes, randomUUID } from "node:crypto";
import { z } from "zod";
import { reveal } from "../../workstation/secrets.js";

/** A stored format. The first server makes the CA, so `id` is what tells our nodes from others. */
const identitySchema = z.object({ format: z.literal(1), id: z.string(), token: z.string(), agentToken: z.string() });

export type Identity = z.output<typeof identitySchema>;

export function newIdentity(): string {
  const secret = (): string => randomBytes(24).toString("hex");
  return JSON.stringify({ format: 1, id: randomUUID(), token: secret(), agentToken: secret() } satisfies Identity);
}

/** From then on, its tokens are masked in every message. */
export function parseIdentity(text: string): Identity {
  const identity = identitySchema.parse(JSON.parse(text));
  for (const value of [identity.token, identity.agentToken]) reveal({ value });
  return identity;
}
