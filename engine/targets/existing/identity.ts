import { createHash } from "node:crypto";
import type { Context } from "../../contracts/events.js";
import type { SshHost } from "../../host/hosts.js";

// A reinstall changes the first. A new clone of a template that kept its machine ID changes the second.
const IDENTIFIERS = ["/etc/machine-id", "/sys/class/dmi/id/product_uuid"];

export interface Identity {
  hostKey: string;
  instanceId: string;
}

/** The host key counts towards the ID only when nothing else is there, since rotating it is not a rebuild. */
export async function identify(host: SshHost, { signal }: Context): Promise<Identity> {
  const { stdout } = await host.run(["cat", ...IDENTIFIERS], { signal });
  const hostKey = await host.hostKey({ signal });
  // Kernels differ in the case of the UUID. machine-id(5) asks that the ID itself be kept private.
  const digest = createHash("sha256").update(stdout.trim().toLowerCase() || hostKey);
  return { hostKey, instanceId: digest.digest("hex").slice(0, 32) };
}
