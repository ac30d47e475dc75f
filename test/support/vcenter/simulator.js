import { EventEmitter, once } from "node:events";
import { request } from "node:https";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { testContext } from "../context.js";
import { ensureSimulator } from "./build.js";
import { pretendGuests } from "./pretend-guests.js";

export const USER = "lab@vsphere.local";
export const PASSWORD = "pä$$ <w&rd> 'of' vCenter-7c41e9";

/**
 * A vCenter on loopback, with the template `/DC0/vm/base`. `control(order, arguments)` steers it: see control.go.
 * `guests` is told when a VM is `poweredOn`, `poweredOff`, `suspended` or `destroyed`, and of a
 * `snapshotTaken` or `reverted` to.
 */
export async function startVcenter({ esx = false, guests = pretendGuests } = {}) {
  const program = await ensureSimulator(testContext());
  const running = execa(program, [`-esx=${esx}`, `-user=${USER}`], {
    env: { VCENTER_PASSWORD: PASSWORD },
    buffer: { stdout: false },
  });
  const events = new EventEmitter();
  const reactions = [];
  createInterface(running.stdout).on("line", (line) => {
    const { event, waiting, ...details } = JSON.parse(line);
    events.emit(event, details);
    const reaction = Promise.resolve(details.vm && vcenter.guests[event]?.(details.vm, control, details.snapshot));
    // `stop` reports a failure.
    reactions.push(reaction);
    void reaction.catch(() => {}).then(() => waiting && running.stdin.write("\n"));
  });
  const [{ server, thumbprint, ca }] = await Promise.race([once(events, "ready"), running]);

  async function control(order, args = {}) {
    const outgoing = request(`https://${server}/control/${order}`, { method: "POST", ca, agent: false });
    const [reply] = await once(outgoing.end(JSON.stringify(args)), "response");
    const body = await text(reply);
    if (reply.statusCode !== 200) throw new Error(`The simulator could not ${order}: ${body}`);
    return JSON.parse(body);
  }

  const vcenter = {
    ca,
    guests,
    control,
    /** Also has `cloning` and `creating`, for each such task that starts. */
    events,
    /** A lab file's `target`. */
    target: {
      kind: "vsphere",
      server,
      thumbprint,
      user: USER,
      password: { value: PASSWORD },
      datacenter: "DC0",
      cluster: "DC0_C0",
      datastore: "LocalDS_0",
      network: "VM Network",
      folder: "labs",
      template: "base",
    },
    state: () => control("state"),
    vms: async (name) => (await control("state")).vms.filter((vm) => vm.name === name),
    addTemplate: (path, traits) =>
      control("addTemplate", { path, guestId: "otherLinux64Guest", diskGiB: 40, ...traits }),

    /** Fails if any request was malformed, or a guest could not be run. */
    async stop() {
      try {
        await Promise.all(reactions);
        const { rejected } = await control("state");
        if (rejected.length > 0) throw new Error(`The simulator rejected requests:\n${rejected.join("\n")}`);
      } finally {
        running.stdin.end();
        await running;
      }
    },
  };
  if (esx) for (const key of ["datacenter", "cluster", "folder"]) delete vcenter.target[key];
  else await vcenter.addTemplate("/DC0/vm/base");
  return vcenter;
}
