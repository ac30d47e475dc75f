// What the record of health and the gates on what users do add, and `doctor` beside that of the first release.
// All but the last is timed on one lab, which that release has made.
import { setTimeout as sleep } from "node:timers/promises";
import { median } from "es-toolkit";
import { recordHealth } from "../../dist/engine/doctor/description/record.js";
import { checkLab } from "../../dist/engine/gates/check-lab.js";
import { gateError } from "../../dist/engine/gates/run.js";
import { formatTable } from "../../dist/engine/report/format.js";
import { runningLab } from "../../dist/stacks/running-lab.js";
import { testContext } from "../support/context.js";
import { makeLab } from "../support/lab.js";
import { released } from "../support/released/release.js";
import { secondsOf } from "./measure.js";

const ON_USE = ["api.aggregated", "api.tokens", "api.objects", "workload.deployment"];
// The nodes are still removing the last run's pods.
const REST_MS = 6000;

const user = await makeLab({ name: "bench" });
process.env.LABWRIGHT_HOME = user.home;
const must = async (running) => {
  const { failed, all } = await running;
  if (failed) throw new Error(all);
};
const rows = [];
async function time(title, work) {
  const times = [];
  while (times.length < 3) times.push(await sleep(REST_MS).then(() => secondsOf(work)));
  rows.push([title, `${median(times).toFixed(2)} s`]);
}
async function runGates(lab, skip) {
  const plan = { ...lab.plan, gates: { ...lab.plan.gates, skip } };
  const failure = gateError(await checkLab({ ...lab, plan }, 60, testContext()));
  if (failure) throw failure;
}

try {
  await must(released(user, ["up"]));
  await time("doctor of the first release", () => must(released(user, ["doctor"])));
  await must(user.labwright(["up"]));
  await time("doctor", () => must(user.labwright(["doctor"])));
  const lab = await runningLab(user.file, testContext());
  await time("the gates, without those on what users do", () => runGates(lab, ON_USE));
  await time("the gates", () => runGates(lab, []));
  await time("the record of health", () => recordHealth(lab, testContext()));
  await must(user.labwright(["destroy", "--yes"]));
  user.write({ name: "bench", services: true });
  await must(user.labwright(["up"]));
  await time("doctor, on a new lab with the services", () => must(user.labwright(["doctor"])));
} finally {
  console.log(formatTable(rows));
  await user.labwright(["destroy", "--yes"]);
  user.remove();
}
