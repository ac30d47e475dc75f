// Labwright's own share of the time on vSphere, against the simulator: no guests boot here.
import { formatTable } from "../../dist/engine/report/format.js";
import { planFromArgs } from "../../dist/engine/lab/load.js";
import { open } from "../../dist/engine/targets/vsphere/index.js";
import { drive, NETWORK } from "../support/vcenter/driver.js";
import { startVcenter } from "../support/vcenter/simulator.js";

const CLONE_SECONDS = 5;
const OTHER_VMS = 2000;

async function secondsOf(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

export default async function vsphere() {
  const vcenter = await startVcenter();
  const labOf = (nodes) =>
    drive(open, planFromArgs({ name: "bench", target: vcenter.target, cluster: "none", network: NETWORK, nodes }, "."));
  async function timeUp(nodes) {
    const lab = labOf(nodes);
    return secondsOf(lab.up).finally(lab.destroy);
  }
  async function timeList(lab) {
    await vcenter.control("resetCalls");
    const seconds = await secondsOf(lab.list);
    return { seconds, calls: Object.values((await vcenter.state()).calls).reduce((sum, count) => sum + count) };
  }

  try {
    // The first run pays for compiling the code.
    await timeUp(1);
    await vcenter.control("slowClones", { milliseconds: CLONE_SECONDS * 1000 });
    const [one, three] = [await timeUp(1), await timeUp(3)];

    await vcenter.control("slowClones", { milliseconds: 0 });
    const lab = labOf(3);
    await lab.up();
    const alone = await timeList(lab);
    await vcenter.control("addCrowd", { count: OTHER_VMS });
    const crowded = await timeList(lab);

    const listed = ({ seconds, calls }) => `${seconds.toFixed(2)} s, ${calls} calls with the login`;
    console.log(
      formatTable([
        [`one VM, with ${CLONE_SECONDS} s clones`, `${one.toFixed(2)} s`],
        ["three VMs", `${three.toFixed(2)} s, ${(three / one).toFixed(2)} times as long (goal: at most 1.3)`],
        ["listing three VMs", listed(alone)],
        [`the same among ${OTHER_VMS} others`, listed(crowded)],
      ]),
    );
    return { one, three, ratio: three / one, alone, crowded };
  } finally {
    await vcenter.stop();
  }
}
