// Our side: the whole command, from no engine and no machines to gates passed, with a warm cache.
// It has no services, since the plain side has none.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { makeLab } from "../support/lab.js";
import { withGuests } from "../support/local-lab.js";
import { peakMiBOf, secondsOf } from "./measure.js";

export async function labwrightUp(version) {
  const lab = await makeLab({ name: "bench", cluster: { kind: "rke", version }, services: false, tools: false });
  const rkeLog = () => readFileSync(join(lab.home, "labs", "bench", "rke.log"), "utf8");
  let peakMiB = 0;
  let preflight;
  const doctorFinding = (id) =>
    secondsOf(async () => {
      const { json, all } = await lab.labwright(["doctor", "--json"]);
      if (json.causes[0]?.id !== id) throw new Error(all);
    });
  const up = async () => {
    const command = lab.spawnLabwright(["up", "--json"], { reject: true });
    peakMiB = Math.max(peakMiB, await peakMiBOf(command));
    preflight ??= JSON.parse((await command).stdout).timings.preflight;
  };
  try {
    const fresh = await secondsOf(up);
    const log = rkeLog();
    const repeated = await secondsOf(up);
    if (rkeLog() !== log) throw new Error("`up` ran rke although nothing had changed.");
    const timed = (...args) => secondsOf(() => lab.labwright(args, { reject: true }));
    const save = await timed("checkpoint", "save");
    const reset = await timed("reset", "--yes");
    const doctor = await doctorFinding(undefined);
    // Slower to find than one that is off, whose neighbours soon report it unreachable.
    await withGuests("bench", (guests) => guests["bench-3"].pause());
    const deadDoctor = await doctorFinding("node.unreachable");
    await withGuests("bench", (guests) => guests["bench-3"].unpause());
    return { fresh, repeated, peakMiB, preflight, save, reset, doctor, deadDoctor };
  } finally {
    await lab.labwright(["destroy", "--yes"]);
    lab.remove();
  }
}
