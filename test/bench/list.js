// `list`, on seats of the simulator. No guest boots.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { planFromArgs } from "../../dist/engine/lab/load.js";
import { formatTable } from "../../dist/engine/report/format.js";
import { open } from "../../dist/engine/targets/vsphere/index.js";
import { makeLab } from "../support/lab.js";
import { drive, NETWORK } from "../support/vcenter/driver.js";
import { PASSWORD, startVcenter } from "../support/vcenter/simulator.js";
import { medianSecondsOf } from "./measure.js";

const MANY = 200;

export default async function measureList() {
  const vcenter = await startVcenter();
  const settings = { nodes: 1, cluster: "none", network: NETWORK, size: { memory: "256MiB" } };
  const lab = await makeLab({ name: "one", ...settings, target: { ...vcenter.target, password: { env: "PASSWORD" } } });
  const labwright = (...args) => lab.labwright([...args, "--json"], { reject: true, env: { PASSWORD } });
  const list = async (count) => {
    const running = (await labwright("list")).json.labs.filter(({ state }) => state === "running");
    if (running.length !== count) throw new Error(`${running.length} labs are listed as running, not ${count}.`);
  };
  try {
    await labwright("class", "up", "--seats", "1", "--only-machines");
    const one = await medianSecondsOf(() => list(1));
    // The others have real VMs, and copies of the first one's record: 199 more runs of Pulumi would take minutes.
    const first = join(lab.home, "labs", "one-01");
    for (let number = 2; number <= MANY; number++) {
      const name = `lab-${number}`;
      const network = { ...NETWORK, firstAddress: `192.0.2.${10 + number}` };
      await vcenter.control("datastore", { name: "LocalDS_0", freeGiB: 1000 });
      const made = drive(open, planFromArgs({ name, ...settings, network, target: vcenter.target }, "."));
      await made.up();
      const record = JSON.parse(readFileSync(join(first, "record.json"), "utf8"));
      cpSync(first, join(first, "..", name), { recursive: true });
      writeFileSync(join(first, "..", name, "record.json"), JSON.stringify({ ...record, mark: made.mark }));
    }
    const many = await medianSecondsOf(() => list(MANY));
    const row = ["list", `${one.toFixed(2)} s`, `${many.toFixed(2)} s`, (many / one).toFixed(2)];
    console.log(formatTable([["", "1 LAB", `${MANY} LABS`, "RATIO (GOAL: AT MOST 2)"], row]));
  } finally {
    lab.remove();
    await vcenter.stop();
  }
}
