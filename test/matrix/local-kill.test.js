// `labwright up` on the default backend, killed at bad moments. The tests run in order, on one lab.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { leftoversSince, snapshot } from "../support/leftovers.js";
import { engineContents, expectExit, whileRunning, withGuests } from "../support/local-lab.js";
import { filesIn, keyDetector } from "../support/secret-search.js";

let lab, before, contentsBefore;

const guestIds = () => withGuests("killed", (guests) => Object.values(guests).map(({ id }) => id));
const rkeLog = () => {
  const file = join(lab.home, "labs", "killed", "rke.log");
  return existsSync(file) ? readFileSync(file, "utf8") : "";
};

beforeAll(async () => {
  contentsBefore = await engineContents();
  before = snapshot();
  lab = await makeLab("name: killed");
});

afterAll(async () => {
  await lab.labwright(["destroy", "--yes"]);
  lab.remove();
});

test("killed while it creates machines, again during rke, `up` finishes on the next run", async () => {
  const first = lab.spawnLabwright(["up"]);
  let shown = "";
  first.stderr.on("data", (text) => (shown += text));
  await whileRunning(first, async () => shown.includes("Create killed-") && (await guestIds()).length > 0);
  first.killGroup();
  await first;
  expect(shown).not.toContain("Prepare killed-");
  const adopted = await guestIds();

  // The worst moment: rke's own state says that the cluster exists, and no node can be Ready yet.
  const second = lab.spawnLabwright(["up"]);
  await whileRunning(second, () => rkeLog().includes("Building up Worker Plane"));
  second.killGroup();
  expect((await second).stderr).toContain("Recover from an interrupted run");
  const isRke = ({ command }) => /\/rke up$/.test(command);
  await expect.poll(() => snapshot().processes.filter(isRke), { timeout: 20_000 }).toEqual([]);
  expect(rkeLog()).not.toContain("Finished building");
  const readCa = async () =>
    expectExit(await lab.labwright(["exec", "1", "--", "cat", "/etc/kubernetes/ssl/kube-ca.pem"]));
  const { stdout: ca } = await readCa();

  const { json } = expectExit(await lab.labwright(["up", "--json"]));
  expect(json.checks.map((check) => check.status)).toEqual(Array(17).fill("pass"));
  expect(Object.keys(json.timings)).toEqual(expect.arrayContaining(["install", "gates"]));
  expect((await readCa()).stdout).toBe(ca);
  expect(await guestIds()).toHaveLength(3);
  expect(await guestIds()).toEqual(expect.arrayContaining(adopted));

  const holdsKey = keyDetector(readFileSync(json.kubeconfig, "utf8"));
  const inClear = filesIn(lab.home).filter(([, text]) => holdsKey(text));
  expect(inClear.map(([path]) => path)).toEqual([json.kubeconfig]);
});

test("destroy asks first", async () => {
  const { json } = expectExit(await lab.labwright(["destroy", "--json"]), 2);
  expect(json).toMatchObject({ ok: false, error: { code: "not-confirmed", fix: expect.stringContaining("--yes") } });
  expect(await guestIds()).toHaveLength(3);
});

test("destroy succeeds with one guest dead and one gone, and again with no lab", async () => {
  await withGuests("killed", async (guests) => {
    await guests["killed-1"].kill();
    await guests["killed-2"].remove({ force: true, v: true });
  });
  expect(expectExit(await lab.labwright(["destroy", "--yes", "--json"])).json.existed).toBe(true);
  expect(await leftoversSince(before)).toEqual([]);
  expect(await engineContents()).toEqual(contentsBefore);
  expect(expectExit(await lab.labwright(["destroy", "--json"])).json.existed).toBe(false);
});
