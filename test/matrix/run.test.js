// `run` and `reap` on the simulator with real guests. A lab of one prepared node is all that these need.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { snapshot } from "../support/leftovers.js";
import { expectExit, whileRunning } from "../support/local-lab.js";
import { startVsphereLab } from "../support/vcenter/lab.js";

const WAITING = ["sh", "-c", "sleep 987 & touch started; wait"];

let site, lab, janitor, inventory;

const resultFile = (name) => join(lab.folder, "labwright-results", name);
const result = () => JSON.parse(readFileSync(resultFile("result.json"), "utf8"));
const vmNames = async () =>
  (await site.vcenter.state()).vms.map(({ name }) => name).filter((name) => name.startsWith("course"));
const reap = async (user, ...args) => expectExit(await user.labwright(["reap", "--json", ...args])).json;

async function expectNothingLeft() {
  expect(await site.vcenter.state()).toMatchObject({ inventory, logins: 0 });
  const stacks = readdirSync(join(lab.home, "state/.pulumi/stacks"), { recursive: true });
  expect(stacks.filter((path) => path.endsWith(".json"))).toEqual([]);
  expect(["labs", "copies", "projects"].flatMap((name) => readdirSync(join(lab.home, name)))).toEqual([]);
  expect(snapshot().processes.filter(({ command }) => command.includes("sleep 987"))).toEqual([]);
}

beforeAll(async () => {
  site = await startVsphereLab();
  [lab, janitor] = await Promise.all([1, 2].map(() => makeLab({ ...site.args, nodes: 1 })));
  // The leases' own folder is never removed.
  for (const path of ["labs", "labs/labwright-leases"])
    await site.vcenter.control("addFolder", { path: `/DC0/vm/${path}` });
  ({ inventory } = await site.vcenter.state());
});

beforeEach(() => rmSync(join(lab.folder, "started"), { force: true }));

afterAll(async () => {
  for (const user of [lab, janitor]) user?.remove();
  await site?.stop();
});

test("two jobs at once get a name and an address each, pass 0 and 7 through, and leave nothing", async () => {
  const meeting = "echo $LABWRIGHT_LAB $LABWRIGHT_NODES; touch $0; until [ -e $1 ]; do sleep 0.1; done; exit $2";
  const job = (own, other, code) =>
    lab.labwright(["run", "--timeout=5m", "-o", own, "--", "sh", "-c", meeting, `${own}/here`, `${other}/here`, code]);
  const [passed, failed] = await Promise.all([
    job("other", "labwright-results", "0"),
    job("labwright-results", "other", "7"),
  ]);
  const words = [expectExit(passed), expectExit(failed, 7)].flatMap(({ stdout }) => stdout.split(" "));
  expect(new Set(words).size).toBe(4);
  expect(readdirSync(join(lab.folder, "other")).sort()).toEqual(["here", "junit.xml", "result.json"]);
  expect(result()).toMatchObject({ ok: false, name: words[2], exitCode: 7, commandExitCode: 7 });
  expect(readFileSync(resultFile("junit.xml"), "utf8")).toContain("The command exited with 7.");
  await expectNothingLeft();
});

test("the timeout ends the command, and leaves nothing", async () => {
  expectExit(await lab.labwright(["run", "--timeout=60s", "--", ...WAITING]), 125);
  expect(result()).toMatchObject({
    error: { code: "run.timeout" },
    steps: [{}, { name: "command" }, { name: "destroy" }],
  });
  await expectNothingLeft();
});

test.each([
  ["SIGTERM", "while its machine boots", async () => (await vmNames()).length > 0],
  ["SIGTERM", "during the command", () => existsSync(join(lab.folder, "started"))],
  ["SIGHUP", "while its machine boots", async () => (await vmNames()).length > 0],
  ["SIGHUP", "during the command", () => existsSync(join(lab.folder, "started"))],
])("%s %s leaves nothing", async (signal, _, isDue) => {
  const job = lab.spawnLabwright(["run", "--keep-on-failure=2h", "--", ...WAITING]);
  await whileRunning(job, isDue);
  job.killGroup(signal);
  expectExit(await job, 125);
  expect(result().error.code).toBe("interrupted");
  await expectNothingLeft();
});

test("after SIGKILL, reap removes that lab, and spares a kept one and a foreign VM with a similar name", async () => {
  expectExit(await lab.labwright(["run", "--keep-on-failure=2h", "--", "false"]), 1);
  const { name, kept } = result();
  expect((Date.parse(kept.until) - Date.now()) / 3_600_000).toBeCloseTo(2, 1);

  const job = lab.spawnLabwright(["run", "--timeout=25s", "--", ...WAITING]);
  await whileRunning(job, async () => (await vmNames()).length === 2);
  job.killGroup();
  await job;
  const orphan = (await vmNames()).find((vm) => vm !== `${name}-1`);
  const [{ id }] = await site.vcenter.vms(orphan);
  await site.vcenter.control("copy", { id, folder: "/DC0/vm", name: `${orphan}0` });

  await expect.poll(async () => (await reap(janitor)).labs, { timeout: 60_000, interval: 2000 }).toHaveLength(1);
  expect(await reap(janitor, "--yes")).toMatchObject({ labs: [{ machines: [orphan], removed: true }], others: 1 });
  expect((await vmNames()).sort()).toEqual([`${name}-1`, `${orphan}0`].sort());
  expect((await site.vcenter.state()).inventory.filter((path) => /\/ip-[\d.]+$/.test(path))).toHaveLength(1);

  expect(expectExit(await lab.labwright(["exec", "-f", kept.file, "1", "--", "hostname"])).stdout).toBe(`${name}-1`);
  expectExit(await lab.labwright(["destroy", "--yes", "-f", kept.file]));
  expect((await site.vcenter.state()).inventory.filter((path) => !inventory.includes(path))).toEqual([
    `/DC0/vm/${orphan}0`,
  ]);
});
