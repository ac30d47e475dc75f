import { z } from "zod";
import { refusal } from "../../contracts/error.js";
import type { Plan } from "../../contracts/plan.js";
import { registryAuths } from "../../workstation/registry-auths.js";
import { reveal } from "../../workstation/secrets.js";
import { optionsOf } from "./options.js";

const pullSecretSchema = z.looseObject({ auths: z.record(z.string(), z.looseObject({ auth: z.string().min(1) })) });
// The installer insists on one login, and OKD's images need none.
const PLACEHOLDER = { fake: { auth: Buffer.from("no:login").toString("base64") } };

/** The user's logins, and that of the lab's registry. */
export function pullSecretOf(plan: Plan): string {
  const { pullSecret } = optionsOf(plan);
  const given = pullSecret ? parse(reveal(pullSecret)) : { auths: {} };
  const auths = { ...given.auths, ...registryAuths(plan) };
  for (const { auth } of Object.values(auths)) reveal({ value: auth });
  return JSON.stringify({ ...given, auths: Object.keys(auths).length > 0 ? auths : PLACEHOLDER });
}

function parse(text: string): z.output<typeof pullSecretSchema> {
  try {
    return pullSecretSchema.parse(JSON.parse(text.replace(/^\uFEFF/, "")));
  } catch {
    // The parser's own message would quote it.
    throw refusal(
      "okd.pull-secret",
      "cluster.pullSecret is not JSON with an `auth` for each registry.",
      'Give it the form {"auths": {"registry.example.test": {"auth": "USER:PASSWORD in base64"}}}, or remove the key.',
    );
  }
}
