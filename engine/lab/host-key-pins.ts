import type { Machine } from "../contracts/host.js";

/** A machine that came without a host key is held to the one seen at first contact, until it is rebuilt. */
export function keepingPins(machines: Machine[], prepared: Machine[] = []): Machine[] {
  return machines.map((machine) => {
    const same = prepared.find(
      ({ name, instanceId, login }) =>
        name === machine.name && instanceId === machine.instanceId && login.host === machine.login.host,
    );
    return { ...machine, login: { ...machine.login, hostKey: machine.login.hostKey ?? same?.login.hostKey } };
  });
}
