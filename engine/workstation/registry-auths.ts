import type { Plan } from "../contracts/plan.js";
import { reveal } from "./secrets.js";

/** The registry's login as the `auths` of Docker's config.json, which is also the form of a pull secret. */
export function registryAuths({ registry }: Plan): Record<string, { auth: string }> {
  if (!registry?.password) return {};
  const { url, user, password } = registry;
  const auth = reveal({ value: Buffer.from(`${user}:${reveal(password)}`).toString("base64") });
  return { [url.replace(/\/.*/, "")]: { auth } };
}
