// `validate` and `plan`, on labs that list their nodes.
import { range } from "es-toolkit";
import { planFromFile } from "../../dist/engine/lab/load.js";
import { formatTable } from "../../dist/engine/report/format.js";
import { makeLab } from "../support/lab.js";
import { medianSecondsOf } from "./measure.js";

const labOf = (count) => ({
  name: "large",
  target: "existing",
  network: { pods: "10.64.0.0/10" },
  nodes: range(count).map((index) => ({
    name: `n${index}`,
    address: `198.18.${Math.floor(index / 250)}.${(index % 250) + 1}`,
    roles: index < 3 ? ["etcd", "controlplane"] : ["worker"],
  })),
});

export default async function measureScale() {
  const lab = await makeLab();
  const works = {
    validate: () => lab.labwright(["validate"], { reject: true }),
    plan: () => lab.labwright(["plan"], { reject: true }),
    "planning, without start-up": () => planFromFile(lab.file),
  };
  const rows = [];
  try {
    for (const [title, work] of Object.entries(works)) {
      const times = [];
      for (const count of [30, 300, 5000]) {
        lab.write(labOf(count));
        times.push(await medianSecondsOf(work));
      }
      rows.push([title, ...times.map((time) => `${time.toFixed(3)} s`), (times[1] / times[0]).toFixed(1)]);
    }
  } finally {
    lab.remove();
  }
  console.log(formatTable([["", "30 NODES", "300", "5,000", "300 OVER 30 (GOAL: AT MOST 10)"], ...rows]));
}
