import { describeTarget } from "../catalogue.js";
import { type Context, runTask, warn } from "../contracts/events.js";
import type { Host, Machine } from "../contracts/host.js";
import type { Plan } from "../contracts/plan.js";
import { runScript } from "../host/commands.js";
import { withHosts } from "../host/hosts.js";
import { sideBySide } from "../host/side-by-side.js";
import { waitForHost } from "../host/wait.js";

// etcd complains from one second on, and the question itself takes some of that.
const TOLERATED_SECONDS = 2;

// A container shows the workstation's own clock. One that a time server steers may be righter than ours, unless it
// has slept: then it still takes itself for synchronized.
const READ_CLOCK = `systemd-detect-virt --container --quiet && exit
[ "$1" != slept ] && timedatectl 2>/dev/null | grep -q 'synchronized: yes' && exit
date +%s.%N`;

/** Returns once every machine answers, with its clock right. */
export function awaitMachines(plan: Plan, machines: Machine[], context: Context, haveSlept = false): Promise<void> {
  const maySleep = haveSlept || describeTarget(plan)?.sleepsWithWorkstation;
  return withHosts(machines, async (hosts) => {
    await sideBySide(machines, ({ name }) =>
      runTask(context, { phase: "power", title: `Wait for ${name}` }, async (context) => {
        await waitForHost(hosts.get(name), context);
        await fixClock(hosts.get(name), context, maySleep);
      }),
    );
  });
}

/** Time sync would take minutes over a clock that is hours off, and leases and certificates cannot wait. */
export async function fixClock(host: Host, context: Context, maySleep = false): Promise<void> {
  const options = { signal: context.signal };
  const asked = Date.now() / 1000;
  const reading = parseFloat(await runScript(host, READ_CLOCK, [maySleep ? "slept" : "awake"], options));
  const off = Math.max(asked - reading, reading - Date.now() / 1000);
  if (!(off > TOLERATED_SECONDS)) return;
  await runScript(host, 'date -u -s "@$1"', [(Date.now() / 1000).toFixed(3)], options);
  warn(context, `The clock of ${host.name} was ${Math.round(off)} s off, and has been set by this machine's.`);
}
