// From the start of `run` to the start of its command, with a lab waiting, over a cold `up` of the same lab.
import { median } from "es-toolkit";
import { formatTable } from "../../dist/engine/report/format.js";
import { makeLab } from "../support/lab.js";
import { settled } from "../support/pool.js";
import { secondsOf } from "./measure.js";

const lab = await makeLab({ name: "bench", services: false, tools: false });
const must = (...args) => lab.labwright(args, { reject: true });
const runs = [];
try {
  while (runs.length < Number(process.argv[2])) {
    const cold = await secondsOf(() => must("up"));
    await must("destroy", "--yes");
    const [waiting] = (await must("pool", "up", "--size", "1", "--json")).json.labs;
    const began = Date.now();
    const [name, reached] = (await must("run", "--", "sh", "-c", "echo $LABWRIGHT_LAB $(date +%s%3N)")).stdout.split(
      " ",
    );
    if (name !== waiting.name) throw new Error(`The job got ${name}, and not the lab that waited.`);
    runs.push({ cold, pooled: (Number(reached) - began) / 1000 });
    console.error(JSON.stringify(runs.at(-1)));
    await must("pool", "destroy", "--yes");
    await settled(lab);
  }
} finally {
  for (const verb of [["pool", "destroy"], ["destroy"]]) await lab.labwright([...verb, "--yes"]);
  lab.remove();
}
const [cold, pooled] = ["cold", "pooled"].map((figure) => median(runs.map((run) => run[figure])));
console.log(
  formatTable([
    ["A COLD UP", "RUN, WITH A POOL", "RATIO", "GOAL"],
    [`${cold.toFixed(1)} s`, `${pooled.toFixed(1)} s`, (pooled / cold).toFixed(2), "at most 0.12"],
  ]),
);
