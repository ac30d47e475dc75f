// `labwright up` on real guests with no cluster. The tests run in order.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";
import { startVsphereLab } from "../support/vcenter/lab.js";
import { PASSWORD } from "../support/vcenter/simulator.js";

let site, lab, inventory;

const up = async () => expectExit(await lab.labwright(["up", "--json"]));
const vms = async () => (await Promise.all(["course-1", "course-2", "course-3"].map(site.vcenter.vms))).flat();
const on = async (node, script) => expectExit(await lab.labwright(["exec", node, "--", "sh", "-ec", script])).stdout;

beforeAll(async () => {
  site = await startVsphereLab();
  ({ inventory } = await site.vcenter.state());
  lab = await makeLab(site.args);
});

afterAll(async () => {
  lab?.remove();
  await site?.stop();
});

test("up, killed in mid-clone, finishes on the next up with one VM for each node", async () => {
  const { control, events } = site.vcenter;
  await control("slowClones", { milliseconds: 5000 });
  const run = lab.spawnLabwright(["up"]);
  await Promise.race([once(events, "cloning"), run]);
  run.killGroup();
  expect(await run).toMatchObject({ signal: "SIGKILL" });
  await control("slowClones", { milliseconds: 0 });

  await up();
  expect(await vms()).toMatchObject(Array(3).fill({ power: "poweredOn" }));
  await control("expireLogins");
});

test("up repairs a deleted, a powered-off and a resized VM, and the two that it keeps stay as they were", async () => {
  const { control } = site.vcenter;
  const [deleted, stopped, resized] = await vms();
  const identity = "cat /etc/machine-id /etc/hostname /etc/hosts";
  const before = [await on("course-2", identity), await on("course-3", identity)];
  for (const vm of [deleted, stopped, resized]) await control("powerOff", vm);
  await control("destroy", deleted);
  await control("resize", { id: resized.id, cpus: 1, memoryMiB: 1024 });
  await control("powerOn", resized);

  await up();
  const repaired = await vms();
  expect(repaired).toMatchObject(Array(3).fill({ power: "poweredOn", cpus: 2, memoryMiB: 4096 }));
  expect(repaired.map(({ uuid }) => uuid)).toEqual([
    expect.not.stringMatching(deleted.uuid),
    stopped.uuid,
    resized.uuid,
  ]);
  expect(await on("course-1", "hostname; ufw status")).toMatch(/^course-1\nStatus: active/);
  expect([await on("course-2", identity), await on("course-3", identity)]).toEqual(before);
});

test("a wrong password is tried once on a lab that exists, too", async () => {
  const { file } = site.args.target.password;
  await site.vcenter.control("resetCalls");
  writeFileSync(file, "a-wrong-one");
  const result = await lab.labwright(["up", "--json"]);
  writeFileSync(file, PASSWORD);
  expect(expectExit(result, 3).json.error.code).toBe("vsphere.login");
  expect((await site.vcenter.state()).calls.Login).toBe(1);
});

test("up follows a network that was renamed, and keeps the VMs", async () => {
  const before = await vms();
  await site.vcenter.control("rename", { path: "/DC0/network/VM Network", name: "Classroom" });
  lab.write({ ...site.args, target: { ...site.args.target, network: "Classroom" } });
  await up();
  expect(await vms()).toMatchObject(before.map(({ uuid }) => ({ uuid, power: "poweredOn" })));
});

test("destroy leaves the inventory as it was, and no login open", async () => {
  expectExit(await lab.labwright(["destroy", "--yes"]));
  expect(await site.vcenter.state()).toMatchObject({ inventory, logins: 0 });
});
