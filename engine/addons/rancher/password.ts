import { createHmac } from "node:crypto";
import type { RancherPlan } from "../../contracts/addons.js";
import { refusal } from "../../contracts/error.js";
import { reveal } from "../../workstation/secrets.js";

// Rancher's own rule, which it would enforce only at the first change of password.
const SHORTEST = 12;

/** The lab file's, or one that stays the same for as long as the seed does. */
export function rancherPassword({ password }: RancherPlan, seed: string): string {
  const text = reveal(
    password ?? { value: createHmac("sha256", seed).update("password of Rancher").digest("hex").slice(0, 24) },
  );
  if (text.length >= SHORTEST && !/[\r\n]/.test(text)) return text;
  const message = `rancher.password must be one line of at least ${SHORTEST} characters.`;
  throw refusal("rancher.password", message, "Choose a longer one, or remove the key to have one made up.");
}
