// faults.js FIRST_SEED COUNT: damages a real lab with one seed after another, until COUNT faults have broken it.
import { countBy } from "es-toolkit";
import { formatTable } from "../../dist/engine/report/format.js";
import { withLiveLab } from "../support/faults/lab.js";
import { tryFault } from "../support/faults/trial.js";
import { problemOf, servicesOf } from "../support/faults/usable.js";
import { makeLab } from "../support/lab.js";

const [first, count] = process.argv.slice(2).map(Number);
const user = await makeLab("name: ill");
const must = (...args) => user.labwright(args, { reject: true });
const doctor = async () => (await user.labwright(["doctor", "--json"])).json;
const results = [];
const isDone = () => results.filter(({ outcome }) => outcome !== "harmless").length >= count;

try {
  await must("up");
  await must("checkpoint", "save");
  while (!isDone()) {
    await withLiveLab(user, async (lab) => {
      const services = await servicesOf(lab);
      const problem = await problemOf(lab, services, 60);
      if (problem) throw new Error(`The lab is broken before any fault: ${problem}`);
      do {
        results.push(await tryFault(first + results.length, lab, services, doctor));
        console.error(JSON.stringify(results.at(-1)));
      } while (results.at(-1).isMended && !isDone());
    });
    if (!isDone()) await must("reset", "--yes");
  }
} finally {
  await user.labwright(["destroy", "--yes"]);
  user.remove();
}
const counts = countBy(results, ({ outcome }) => outcome);
console.log(
  formatTable(["right", "wrong", "called healthy", "harmless"].map((name) => [name, `${counts[name] ?? 0}`])),
);
console.log(
  `Seeds ${first} to ${first + results.length - 1}. Goals: 90% of the breaking faults right, and none called healthy.`,
);
