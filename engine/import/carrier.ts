// An export holds the keys of the lab that its format has no place for, under a name that the installer ignores.
import { isPlainObject, pick } from "es-toolkit";
import type { Settings } from "../contracts/description.js";

export const CARRIER = "x-labwright";
export const CARRIER_VARIABLE = "labwright_lab";

/** None of them holds a path, which would change its meaning with the file's folder. */
const CARRIED = ["os", "user", "size", "docker", "network", "firewall", "preflight", "gates", "proxy", "mirrors"];

export function carriedBy(settings: unknown, more: string[] = []): Settings {
  return isPlainObject(settings) ? pick(settings, [...CARRIED, ...more]) : {};
}
