// Our side: the whole command, from no engine and no machines to gates passed, with a warm cache.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { makeLab } from "../support/lab.js";
import { peakMiBOf, secondsOf } from "./measure.js";

export async function labwrightUp() {
  const lab = await makeLab("name: bench");
  const rkeLog = () => readFileSync(join(lab.home, "labs", "bench", "rke.log"), "utf8");
  let peakMiB = 0;
  const up = async () => {
    peakMiB = Math.max(peakMiB, await peakMiBOf(lab.spawnLabwright(["up"], { reject: true })));
  };
  try {
    const fresh = await secondsOf(up);
    const log = rkeLog();
    const repeated = await secondsOf(up);
    if (rkeLog() !== log) throw new Error("`up` ran rke although nothing had changed.");
    return { fresh, repeated, peakMiB };
  } finally {
    await lab.labwright(["destroy", "--yes"]);
    lab.remove();
  }
}
