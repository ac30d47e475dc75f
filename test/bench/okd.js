// How soon `up` ends a stuck OKD install, and whether its memory grows with the installer's output.
import { formatTable } from "../../dist/engine/report/format.js";
import { PROBE_IMAGE } from "../../dist/engine/targets/local/images/settings.js";
import { makeLab } from "../support/lab.js";
import { startOkdLab } from "../support/okd/lab.js";
import { startOkd3Hosts } from "../support/okd3/hosts.js";
import { peakMiBOf, secondsOf } from "./measure.js";

// A DaemonSet that has no status at this age is conclusive.
const IDLE_SECONDS = 60;
const GOAL = "at most 30 s";
const gates = { image: PROBE_IMAGE };
const TALKATIVE = `#!/bin/sh
[ "$1" = --version ] && exec /usr/bin/ansible-playbook "$1"
yes "TASK [$(printf '%0200d' 0)]" | head -c "$(cat /root/mebibytes)M"; exit 2`;

const rows = [];
await onOkd3();
await onOkd();
console.log(formatTable([["", "MEASURED", "GOAL"], ...rows]));

function note(...row) {
  rows.push(row);
  console.error(row.join("  "));
}

async function upEndsIn(lab, id) {
  const { json, all } = await lab.labwright(["up", "--json"]);
  if (json.causes?.[0]?.id !== id) throw new Error(`Expected ${id}:\n${all}`);
  return json.timings;
}

async function onOkd3() {
  const site = await startOkd3Hosts();
  const { sources, ...settings } = site.settings;
  const cluster = { kind: "okd3", sources, minimum: { cpus: 1, memory: "2GiB" } };
  const lab = await makeLab({ name: "okd", target: site.target, nodes: site.nodes, cluster, gates, ...settings });
  try {
    await site.idleControllers(true);
    await upEndsIn(lab, "controllers.not-working");
    const ended = Date.now();
    const read = "oc --config=/etc/origin/master/admin.kubeconfig -n openshift-node get daemonset sync -o json";
    const made = Date.parse(JSON.parse(await site.on("okd-1", read)).metadata.creationTimestamp);
    note("case D, from conclusive to the exit", `${((ended - made) / 1000 - IDLE_SECONDS).toFixed(1)} s`, GOAL);

    await site.on("okd-1", 'echo "$1" >"$2" && chmod +x "$2"', TALKATIVE, "/usr/local/bin/ansible-playbook");
    for (const mebibytes of [20, 200]) {
      await site.on("okd-1", 'echo "$1" >/root/mebibytes', String(mebibytes));
      await site.on("okd-1", "rm /var/lib/labwright/okd3/progress.json; systemctl stop origin-node");
      const up = lab.spawnLabwright(["up"]);
      const peak = await peakMiBOf(up);
      if (!(await up).all.includes("Prerequisites failed")) throw new Error((await up).all);
      note(`peak memory, with ${mebibytes} MiB of output`, `${Math.round(peak)} MiB`, "the same");
    }
  } finally {
    lab.remove();
    await site.close();
  }
}

/** Each fault is there before the timed `up` starts. The phase that meets it is timed, and so is the whole command. */
async function onOkd() {
  const site = await startOkdLab();
  const { version, releaseUrl, vips } = site;
  const cluster = {
    kind: "okd",
    version,
    releaseUrl,
    apiVip: vips.api,
    ingressVip: vips.ingress,
    minimum: { cpus: 4 },
  };
  const lab = await makeLab({ ...site.args, size: { cpus: 4 }, cluster, gates });
  async function time(title, id, phase) {
    let timings;
    const whole = await secondsOf(async () => (timings = await upEndsIn(lab, id)));
    note(title, `${timings[phase].toFixed(1)} s, in an up of ${whole.toFixed(1)} s`, GOAL);
  }
  try {
    site.holdInstall("validation");
    await upEndsIn(lab, "agent.validation");
    await time("a failed host validation", "agent.validation", "install");
    site.holdInstall();
    await site.installed();
    await lab.labwright(["up"], { reject: true });
    await site.stageCaseB();
    await time("case B", "kubelet.static-pod-stuck", "gates");
  } finally {
    lab.remove();
    await site.stop();
  }
}
