// What `lesson check` adds to its script, how `lesson validate` grows, and whether seats are graded side by side.
import { join } from "node:path";
import { formatTable } from "../../dist/engine/report/format.js";
import { makeLab } from "../support/lab.js";
import { writeLesson } from "../support/lessons.js";
import { medianSecondsOf } from "./measure.js";

const SEATS = 3;

const lab = await makeLab({ name: "bench", nodes: 1, cluster: "none" });
const must = (...args) => lab.labwright(args, { reject: true });
const timed = async (...args) => `${(await medianSecondsOf(() => must(...args))).toFixed(2)} s`;
const write = (name, verify) =>
  writeLesson(join(lab.folder, name), { intro: {}, steps: [{ verify }, {}, {}], finish: {} });
const rows = [];
try {
  for (const size of [100, 1000]) {
    for (let at = 0; at < size; at++) write(`${size}/${at}`, "true");
    rows.push([`validate ${size} lessons`, await timed("lesson", "validate", `${size}`)]);
  }
  await must("up");
  await must("lesson", "start", write("quick", "true"));
  rows.push(["check, of a script that does nothing", await timed("lesson", "check")]);
  await must("class", "up", "--seats", `${SEATS}`);
  await must("class", "lesson", "start", write("slow", "sleep 5; false"));
  rows.push(["grade one seat, of a script of 5 s", await timed("class", "grade", "--only", "1")]);
  rows.push([`grade ${SEATS} seats`, await timed("class", "grade")]);
  console.log(formatTable(rows));
} finally {
  for (const verb of [["class", "destroy"], ["destroy"]]) await lab.labwright([...verb, "--yes"]);
  lab.remove();
}
