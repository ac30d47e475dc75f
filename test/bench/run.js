// npm run bench -- [--runs N] [rke] [pool] [causes] [services] [doctor] [lessons] [portal] [okd] [rke2] [vsphere] [class] [cache] [list] [import] [scale] [faults [--seed N] [--faults N]]: medians of N runs, on a machine that is doing nothing else.
import { cpus, totalmem } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { median } from "es-toolkit";
import { execa } from "execa";
import { formatTable } from "../../dist/engine/report/format.js";
import measureImport from "./import.js";
import { labwrightUp } from "./labwright-up.js";
import measureList from "./list.js";
import { plainRke } from "./plain-rke.js";
import measureScale from "./scale.js";
import vsphere from "./vsphere.js";

const { values, positionals } = parseArgs({
  options: {
    runs: { type: "string", default: "3" },
    seed: { type: "string", default: "1000" },
    faults: { type: "string", default: "60" },
  },
  allowPositionals: true,
});
const wanted = (name) => positionals.length === 0 || positionals.includes(name);

console.log(
  `${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
);
// No part may time a download or a build, and most have no network to make one.
if (positionals.length === 0 || positionals.some((name) => !["import", "scale"].includes(name))) await setUp();
if (wanted("rke")) await besideRke(Number(values.runs));
if (wanted("pool")) await withNoWayOut("pool.js", values.runs);
if (wanted("causes")) await withNoWayOut("time-to-cause.js", values.runs);
if (wanted("services")) await withNoWayOut("services.js", values.runs);
if (wanted("doctor")) await withMatrixSetUp("doctor.js");
if (wanted("lessons")) await withNoWayOut("lessons.js");
if (wanted("portal")) await withMatrixSetUp("portal.js");
if (wanted("okd")) await withMatrixSetUp("okd.js");
if (wanted("rke2")) await withNoWayOut("rke2.js");
if (wanted("vsphere")) await vsphere();
if (wanted("class")) await withNoWayOut("class.js", values.runs);
if (wanted("cache")) await withMatrixSetUp("cache.js");
// It takes over an hour.
if (positionals.includes("faults")) await withNoWayOut("faults.js", values.seed, values.faults);
if (wanted("list")) await measureList();
if (wanted("import")) await measureImport();
if (wanted("scale")) await measureScale();

async function setUp(...flags) {
  const prepare = fileURLToPath(new URL("../support/prepare.js", import.meta.url));
  await execa(process.execPath, [prepare, ...flags], { stdio: "inherit", env: { LABWRIGHT_ENGINE: "private" } });
}

async function withMatrixSetUp(name) {
  await setUp("--matrix");
  await withNoWayOut(name);
}

/** These give the installers addresses that belong to nobody here. */
async function withNoWayOut(name, ...args) {
  const script = fileURLToPath(new URL(name, import.meta.url));
  const run = execa({ stdio: "inherit", env: { LABWRIGHT_ENGINE: "private" } });
  await run`unshare --net sh -c ${'ip link set lo up && exec "$@"'} sh ${process.execPath} ${script} ${args}`;
}

async function besideRke(count) {
  const runs = [];
  // Not counted: it fetches what the set-up lacks for this version.
  await labwrightUp("1.31");
  while (runs.length < count) {
    runs.push({
      plain: await plainRke({ isTuned: false }),
      tuned: await plainRke({ isTuned: true }),
      ours: await labwrightUp(),
      later: await labwrightUp("1.31"),
    });
    console.error(JSON.stringify(runs.at(-1)));
  }
  const middle = (side, figure) => median(runs.map((run) => run[side][figure]));
  const row = (title, figure, goal) => {
    const ours = middle("ours", figure);
    const beside = (side) => `${middle(side, figure).toFixed(1)} s: ${(ours / middle(side, figure)).toFixed(2)}`;
    return [title, `${ours.toFixed(1)} s`, beside("plain"), beside("tuned"), `at most ${goal}`];
  };
  const share = (title, part, whole, goal, side = "ours") => {
    const [one, other] = [middle(side, part), middle(side, whole)];
    return [
      title,
      `${one.toFixed(1)} s of ${other.toFixed(1)} s: ${(one / other).toFixed(2)}`,
      "",
      "",
      `at most ${goal}`,
    ];
  };
  console.log(
    formatTable([
      ["", "LABWRIGHT", "PLAIN RKE", "WITH OUR FILE", "GOAL"],
      row("up, to gates passed", "fresh", 0.8),
      row("up, nothing changed", "repeated", 0.25),
      ["peak memory", `${Math.round(middle("ours", "peakMiB"))} MiB`, "", "", "under 1024 MiB"],
      share("preflight, of up", "preflight", "fresh", 0.1),
      share("checkpoint save, of up", "save", "fresh", 0.4),
      share("reset, of up", "reset", "fresh", 0.35),
      share("the same on Kubernetes 1.31", "reset", "fresh", 0.35, "later"),
      share("doctor with a frozen node, of a healthy lab's", "deadDoctor", "doctor", 3),
    ]),
  );
}
