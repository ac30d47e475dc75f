import { createHash } from "node:crypto";
import { z } from "zod";
import type { Plan } from "../../contracts/plan.js";
import { reveal } from "../../workstation/secrets.js";
import { renderConfigFiles } from "./config-files.js";
import { optionsOf } from "./options.js";

/** What building the ISO leaves. A stored format. */
const identitySchema = z.object({
  format: z.literal(1),
  kubeconfig: z.string(),
  /** kubeadmin's. */
  password: z.string(),
  /** Lets its holder read the installer's progress. */
  token: z.string(),
  builtAt: z.iso.datetime(),
  digest: z.string(),
});
export type Identity = z.output<typeof identitySchema>;

export function parseIdentity(text: string): Identity {
  const identity = identitySchema.parse(JSON.parse(text));
  for (const value of [identity.password, identity.token]) reveal({ value });
  return identity;
}

/** Of all that goes into the ISO. */
export function digestOf(plan: Plan): string {
  const parts = [renderConfigFiles(plan, ""), plan.cluster.release, optionsOf(plan).releaseImage];
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex");
}

export function hoursOld({ builtAt }: Identity): number {
  return (Date.now() - Date.parse(builtAt)) / 3_600_000;
}
