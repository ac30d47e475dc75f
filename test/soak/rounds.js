// rounds.js [--seed N] [--rounds N] [--from N] [--nodes N], in the namespaces that run.js makes.
import { createHash } from "node:crypto";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { mapValues, xor } from "es-toolkit";
import { execa } from "execa";
import { secondsOf } from "../bench/measure.js";
import { makeLab } from "../support/lab.js";
import { leftoversSince, snapshot } from "../support/leftovers.js";
import { engineContents } from "../support/local-lab.js";
import { refills } from "../support/pool.js";
import { HOME_MIB, MISHAPS } from "./mishaps.js";
import { visit } from "./visitor.js";

const COMMAND = join(import.meta.dirname, "../../bin/labwright");
const DEFAULTS = { seed: "1", rounds: "20", from: "1", nodes: "3" };
const { values } = parseArgs({ options: mapValues(DEFAULTS, (value) => ({ type: "string", default: value })) });
const { seed, rounds, from, nodes } = mapValues(values, Number);
// The lab of a job that was killed expires after this.
const JOB_SECONDS = 40;
const OF_POOL = ["--file", "job.yaml", "--json"];
const VERBS = {
  up: ["up", "--json"],
  destroy: ["destroy", "--yes", "--json"],
  "pool up": ["pool", "up", "--size", "1", ...OF_POOL],
  run: [
    "run",
    `--timeout=${JOB_SECONDS}s`,
    ...OF_POOL,
    "--",
    process.execPath,
    COMMAND,
    "exec",
    "1",
    "--",
    "mkdir",
    "/used",
  ],
  "pool destroy": ["pool", "destroy", "--yes", ...OF_POOL],
};
const LIMIT = { timeout: 15 * 60_000 };

/** From 0 to 1, so that one round can be repeated alone. */
const drawn = (...labels) =>
  createHash("sha256")
    .update([seed, ...labels].join())
    .digest()
    .readUInt32BE() /
  2 ** 32;

const lab = Object.assign(await makeLab({ name: "soak", nodes }), { name: "soak" });
await execa`mount -t tmpfs -o size=${HOME_MIB}m,mode=700 tmpfs ${lab.home}`;
writeFileSync(join(lab.folder, "job.yaml"), "{name: job, nodes: 1, cluster: none}");
const contents = await engineContents();
const before = snapshot();

async function succeed(verb) {
  const { exitCode, json, all } = await lab.labwright(VERBS[verb], LIMIT);
  if (exitCode !== 0) throw new Error(`${verb} did not converge:\n${all}`);
  if (verb === "up" && !json.checks.some(({ id, status }) => id === "ingress.url" && status === "pass"))
    throw new Error(`up passed without its gates:\n${all}`);
}

/** Returns how it went. A command that ends before its moment is spared. */
async function disturb(verb, mishap, seconds) {
  const command = lab.spawnLabwright(VERBS[verb], LIMIT);
  const isRunning = await Promise.race([command.then(() => false), sleep(seconds * 1000, true, { ref: false })]);
  const repair = isRunning ? await MISHAPS[mishap](command, lab) : undefined;
  const { exitCode, signal, timedOut, all } = await command;
  repair?.();
  if (timedOut || exitCode === 1)
    throw new Error(`${verb} ${timedOut ? "hung" : "crashed"} on ${mishap} at ${seconds.toFixed(1)} s:\n${all}`);
  return `${verb} ${isRunning ? `hit at ${seconds.toFixed(1)} s` : "spared"} (${signal ?? `exit ${exitCode}`})`;
}

/** `act` runs a verb to its end. The portal is open while the lab goes. */
async function inTurn(act) {
  await act("up");
  const visitor = await visit(lab);
  await act("destroy").finally(visitor.leave);
  for (const verb of ["pool up", "run", "pool destroy"]) await act(verb);
  const until = Date.now() + 3 * JOB_SECONDS * 1000;
  const isClear = async () => refills().length === 0 && xor(await engineContents(), contents).length === 0;
  while (!(await isClear()) && Date.now() < until) {
    await sleep(2000);
    await lab.labwright(["reap", "--yes", ...OF_POOL]);
  }
}

async function requireNoLeaks() {
  const files = readdirSync(lab.home, { recursive: true }).filter((path) =>
    /^(labs|projects|copies|pools\/built)\/|\.lock|\/(stacks|locks)\/.*\.json$/.test(path),
  );
  const leaks = [
    ...(await leftoversSince(before)),
    ...xor(await engineContents(), contents),
    ...files.map((path) => `file ${path}`),
  ];
  if (leaks.length > 0) throw new Error(`Left behind:\n${leaks.join("\n")}`);
}

let passed = 0;
try {
  // An undisturbed round gives the spans that the moments are drawn from.
  const usual = {};
  await inTurn(async (verb) => (usual[verb] = await secondsOf(() => succeed(verb))));
  for (let round = from; round <= rounds; round++) {
    const mishap = Object.keys(MISHAPS)[(round - 1) % Object.keys(MISHAPS).length];
    console.log(`Round ${round}, ${mishap}`);
    await inTurn(async (verb) => {
      console.log(`  ${await disturb(verb, mishap, drawn(round, verb) * usual[verb])}`);
      await succeed(verb);
    });
    await requireNoLeaks();
    passed++;
  }
} finally {
  console.log(`${passed} of ${rounds - from + 1} rounds converged and leaked nothing, with seed ${seed}.`);
  for (const verb of ["destroy", "pool destroy"]) await lab.labwright(VERBS[verb]);
  await execa`umount --lazy ${lab.home}`;
  lab.remove();
}
