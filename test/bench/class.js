// `class up` against the simulator, up to machines created: real Pulumi, a stack for each seat, and no guest booting.
import { mapValues, median } from "es-toolkit";
import { formatTable } from "../../dist/engine/report/format.js";
import { makeLab } from "../support/lab.js";
import { startVcenter } from "../support/vcenter/simulator.js";
import { peakMiBOf, secondsOf } from "./measure.js";

const CLONE_SECONDS = 5;
const NETWORK = { subnet: "198.18.0.0/22", gateway: "198.18.0.1", firstAddress: "198.18.0.11", dns: ["198.18.0.1"] };

const [count = 3, ...sizes] = process.argv.slice(2).map(Number);
const runs = [];
for (const seats of sizes.length > 0 ? sizes : [1, 20, 200]) {
  const all = [];
  // A large class takes minutes, and so runs once.
  while (all.length < (seats > 20 ? 1 : count)) all.push(await measure(seats));
  runs.push({ seats, ...mapValues(all[0], (_, figure) => median(all.map((run) => run[figure]))) });
}

const rows = runs.map(({ seats, up, peakMiB, logins, status }, index) => [
  ...[`${seats}`, `${up.toFixed(1)} s`, index > 0 ? (up / runs[index - 1].up).toFixed(2) : ""],
  ...[`${Math.round(peakMiB)} MiB`, `${logins}`, `${status.toFixed(2)} s`, (status / runs[0].status).toFixed(2)],
]);
console.log(
  formatTable([
    ["SEATS", "UP", "OVER THE ROW ABOVE", "PEAK MEMORY", "LOGINS AT ONCE", "STATUS", "OVER THE FIRST ROW"],
    ...rows,
  ]),
);
console.log(
  "Goals: 20 seats over 1 at most 3.5 and in 1536 MiB, 200 over 20 at most 12, status for 200 over 1 at most 5.",
);

async function measure(seats) {
  const vcenter = await startVcenter();
  const target = { ...vcenter.target, password: { env: "VSPHERE_PASSWORD" } };
  const lab = await makeLab({ name: "bench", target, cluster: "none", network: NETWORK });
  const options = { env: { VSPHERE_PASSWORD: vcenter.target.password.value }, reject: true };
  try {
    await vcenter.control("hosts", { memoryMiB: 2 ** 20, cpus: 16, evcMode: "intel-skylake" });
    await vcenter.control("datastore", { freeGiB: 2 ** 15 });
    await vcenter.control("slowClones", { milliseconds: CLONE_SECONDS * 1000 });
    const command = lab.spawnLabwright(["class", "up", "--seats", `${seats}`, "--only-machines"], options);
    const [up, peakMiB] = await Promise.all([secondsOf(() => command), peakMiBOf(command)]);
    const { calls, mostLogins } = await vcenter.state();
    if (calls.CloneVM_Task !== 3 * seats) throw new Error(`${seats} seats took ${calls.CloneVM_Task} clones.`);
    const listings = [];
    while (listings.length < 3) listings.push(await secondsOf(() => lab.labwright(["class", "status"], options)));
    return { up, peakMiB, logins: mostLogins, status: median(listings) };
  } finally {
    lab.remove();
    await vcenter.stop();
  }
}
