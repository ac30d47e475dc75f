// A pool on the simulator, with real guests. A lab of one prepared node is all that these need.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { expectExit, whileRunning } from "../support/local-lab.js";
import { pool, refills, settled, statesOf } from "../support/pool.js";
import { startVsphereLab } from "../support/vcenter/lab.js";

// Fails on a lab that another job has had.
const USE = 'echo "$LABWRIGHT_LAB"; "$0" "$1" exec 1 -- mkdir /used';
const JOB = ["sh", "-c", USE, process.execPath, join(import.meta.dirname, "../../bin/labwright")];

let site, lab, other, inventory, settings;

const namesOf = ({ labs }) => labs.map(({ name }) => name);
const job = async (user, ...flags) => expectExit(await user.labwright(["run", ...flags, "--", ...JOB])).stdout;

beforeAll(async () => {
  site = await startVsphereLab();
  settings = { ...site.args, nodes: 1 };
  [lab, other] = await Promise.all([1, 2].map(() => makeLab(settings)));
  // These are never removed.
  for (const path of ["labs", "labs/labwright-leases", "labs/labwright-notes"])
    await site.vcenter.control("addFolder", { path: `/DC0/vm/${path}` });
  ({ inventory } = await site.vcenter.state());
});

afterEach(async () => {
  await pool(lab, "destroy", "--yes");
  await settled(lab);
  lab.write(settings);
  expect((await site.vcenter.state()).inventory).toEqual(inventory);
  for (const folder of ["labs", "copies", "projects", "pools/built"])
    expect(readdirSync(lab.home, { recursive: true }).filter((path) => path.startsWith(`${folder}/`))).toEqual([]);
}, 400_000);

afterAll(async () => {
  for (const user of [lab, other]) user?.remove();
  await site?.stop();
});

test("a pool that does not fit is refused, and nothing is made", async () => {
  const refusal = async (exitCode, ...flags) =>
    expectExit(await lab.labwright(["pool", "up", ...flags, "--json"]), exitCode).json.error;
  expect((await refusal(2)).code).toBe("pool.missing");
  expect((await refusal(2, "--size", "3", "--slots", "3")).code).toBe("pool.too-large");
  await site.vcenter.control("datastore", { freeGiB: 40 });
  onTestFinished(() => site.vcenter.control("datastore", { freeGiB: 4096 }));
  expect((await refusal(3, "--size", "9")).message).toMatch(/^The pool of \S+, with 9 new machines, cannot be made/);
  expect((await site.vcenter.state()).inventory).toEqual(inventory);
});

test("ten jobs that race for a pool of two never share a lab, and it fills again", async () => {
  const waiting = namesOf(await pool(lab, "up", "--size", "2", "--slots", "5"));
  expect(expectExit(await lab.labwright(["list", "--json"])).json.labs.map(({ name }) => name)).toEqual(waiting.sort());
  const used = await Promise.all(Array.from({ length: 10 }, (_, at) => job(lab, "--slots", "5", "-o", `results${at}`)));
  expect(new Set(used).size).toBe(10);
  expect(used).toEqual(expect.arrayContaining(waiting));
  expect(statesOf(await settled(lab))).toEqual(["waiting", "waiting"]);
});

test("a changed script makes a lab stale, and one that does not answer is never handed out", async () => {
  lab.write({ ...settings, provision: [{ run: "setup.sh" }] });
  writeFileSync(join(lab.folder, "setup.sh"), "true");
  const [stale] = namesOf(await pool(lab, "up", "--size", "1"));
  writeFileSync(join(lab.folder, "setup.sh"), "touch /new");
  expect(statesOf(await pool(lab, "status"))).toEqual(["stale"]);
  expect(await job(lab)).not.toBe(stale);

  const [deaf] = namesOf(await settled(lab));
  const file = join(lab.home, "copies", deaf, "labwright-plan.json");
  expectExit(await lab.labwright(["exec", "-f", file, "1", "--", "sh", "-c", "ls /new && systemctl stop 'ssh.s*'"]));
  expect([stale, deaf]).not.toContain(await job(lab));
  const after = await settled(lab);
  expect([statesOf(after), namesOf(after).includes(deaf)]).toEqual([["waiting"], false]);
});

test("another machine shares it only through the backend", async () => {
  const own = { ...lab.env };
  Object.assign(lab.env, lab.pulumiEnv);
  const [waiting] = namesOf(await pool(lab, "up", "--size", "1"));
  expect(await pool(other, "status")).toMatchObject({ size: 0, labs: [] });
  Object.assign(other.env, lab.pulumiEnv);
  expect(await job(other)).toBe(waiting);
  expect(statesOf(await settled(lab))).toEqual(["waiting"]);
  await pool(lab, "destroy", "--yes");
  for (const name of Object.keys(lab.pulumiEnv).filter((one) => !(one in own))) delete lab.env[name];
});

test("the next command clears a refill that was killed, and `reap` the lab of a job that was", async () => {
  await pool(lab, "up", "--size", "1");
  const running = lab.spawnLabwright(["run", "--timeout=40s", "--", "sleep", "30"]);
  await whileRunning(
    running,
    async () => (await site.vcenter.state()).inventory.filter((path) => /\/ip-[\d.]+$/.test(path)).length === 2,
  );
  running.killGroup();
  for (const { pid } of refills()) process.kill(-pid, "SIGKILL");
  expect(statesOf(await settled(lab))).toEqual(["claimed", "abandoned"]);
  expect(statesOf(await pool(lab, "up"))).toContain("waiting");
  const reap = async () => (await other.labwright(["reap", "--yes", "--json"]), statesOf(await pool(lab, "status")));
  await expect.poll(reap, { timeout: 90_000, interval: 2000 }).toEqual(["waiting"]);
});
