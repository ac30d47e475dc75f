import type { Login } from "../../contracts/host.js";
import type { NodePlan } from "../../contracts/plan.js";
import type { ExistingSettings } from "./description.js";
import type { Pin } from "./pins.js";

export type Node = Pick<NodePlan, "name" | "address" | "ssh">;

export function nodeLogin(settings: ExistingSettings, node: Node, pin: Pin | undefined): Login {
  return toLogin({ ...settings, ...node.ssh, address: node.address }, pin);
}

export function bastionLogin({ bastion, ...settings }: ExistingSettings, pin: Pin | undefined): Login | undefined {
  return bastion && toLogin({ ...settings, ...bastion }, pin);
}

/** A key in the lab file wins over the pin, which is how a user accepts a new one. A new address is a first contact. */
function toLogin(
  { address, port, user, keyFile, passphrase, hostKey }: ExistingSettings & { address: string; hostKey?: string },
  pin: Pin | undefined,
): Login {
  const expected = hostKey ?? (pin?.address === address ? pin.hostKey : undefined);
  return {
    host: address,
    port,
    user,
    ...(keyFile && { privateKey: { file: keyFile }, ...(passphrase && { passphrase }) }),
    ...(expected && { hostKey: expected }),
  };
}
