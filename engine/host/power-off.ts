import type { Context } from "../contracts/events.js";
import type { Machine } from "../contracts/host.js";
import { withHosts } from "./hosts.js";

const ASKING_SECONDS = 15;

/** Asks over SSH, for a guest without VMware Tools. Returns whether it has agreed. */
export async function askToPowerOff(machine: Machine | undefined, { signal }: Context): Promise<boolean> {
  if (!machine) return false;
  // A moment later, so that the answer gets out.
  const command = ["systemd-run", "--on-active=1", "--timer-property=AccuracySec=100ms", "systemctl", "poweroff"];
  return withHosts([machine], (hosts) =>
    hosts.get(machine.name).run(command, { signal, timeoutSeconds: ASKING_SECONDS }),
  ).then(
    ({ exitCode }) => exitCode === 0,
    () => false,
  );
}
