// The checkpoint verbs on a local lab with no cluster, through kills and edits. The tests run in order.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { engineContents, expectExit, whileRunning, withGuests } from "../support/local-lab.js";

let lab, contentsBefore;

const write = (nodes) => lab.write({ name: "saved", cluster: "none", nodes });
const verb = async (exitCode, ...args) => expectExit(await lab.labwright([...args, "--json"]), exitCode).json;
const on = async (script) => expectExit(await lab.labwright(["exec", "1", "--", "sh", "-ec", script])).stdout;
const listed = async () => (await verb(0, "checkpoint", "list")).checkpoints;
const inLabFolder = (name) => join(lab.home, "labs", "saved", name);

beforeAll(async () => {
  contentsBefore = await engineContents();
  lab = await makeLab();
  write(1);
  await verb(0, "up");
});

afterAll(async () => {
  await lab.labwright(["destroy", "--yes"]);
  lab.remove();
});

test("an unknown checkpoint and an awkward name are refused", async () => {
  expect((await verb(2, "reset", "--yes")).error.code).toBe("checkpoint.unknown");
  expect((await verb(2, "checkpoint", "delete", "none", "--yes")).error.code).toBe("checkpoint.unknown");
  expect((await verb(2, "checkpoint", "save", "../$(x)")).error.code).toBe("name.invalid");
});

test("a save that is killed leaves the earlier checkpoint of that name whole", async () => {
  await on("echo first >/root/note");
  await verb(0, "checkpoint", "save", "start");
  const before = await listed();
  await on("echo second >/root/note");
  expect((await verb(2, "checkpoint", "save", "start")).error.code).toBe("not-confirmed");

  const saving = lab.spawnLabwright(["checkpoint", "save", "start", "--yes"]);
  await withGuests("saved", (guests) =>
    whileRunning(saving, async () => (await guests["saved-1"].inspect()).State.Paused),
  );
  saving.killGroup();
  await saving;
  expect(await listed()).toEqual(before);
  await verb(0, "reset", "start", "--yes");
  expect(await on("cat /root/note")).toBe("first");
});

test("a reset that is killed holds up back, until it is run again", async () => {
  const resetting = lab.spawnLabwright(["reset", "--yes"]);
  await whileRunning(resetting, () => existsSync(inLabFolder("unfinished")));
  resetting.killGroup();
  await resetting;
  for (const name of ["up", "start"]) expect((await verb(3, name)).error.code).toBe("lab.unfinished");
  await verb(0, "reset", "--yes");
});

test("a reset of a lab that has grown says so, removes the new node, and leaves the file alone", async () => {
  write(2);
  await verb(0, "up");
  await verb(0, "checkpoint", "save", "grown");
  expect((await verb(2, "reset", "start")).error.message).toContain("saved-2 is new, and is removed");
  await verb(0, "reset", "start", "--yes");
  expect((await verb(0, "status")).nodes).toMatchObject([{ name: "saved-1", state: "running" }]);
  expect((await verb(0, "plan")).nodes).toHaveLength(2);
  expect(await on("grep -c saved- /etc/hosts")).toBe("1");
});

test("a reset brings back a node that was removed since, and the machine that another has replaced", async () => {
  const instanceOfFirst = async () => (await verb(0, "status")).nodes[0].instanceId;
  const original = await instanceOfFirst();
  write(1);
  await withGuests("saved", (guests) => guests["saved-1"].remove({ force: true, v: true }));
  await verb(0, "up");
  expect(await instanceOfFirst()).not.toBe(original);
  expect((await verb(0, "reset", "grown", "--yes")).undone).toEqual(["saved-2 was removed, and comes back"]);
  expect((await verb(0, "status")).nodes).toMatchObject([{ instanceId: original }, { state: "running" }]);
  expect(await on("cat /root/note")).toBe("first");
});

test("start repairs a gateway that has stopped, as after a reboot", async () => {
  await verb(0, "stop");
  await withGuests("saved", async ({ "saved-1": guest }) => {
    const gateway = (await guest.inspect()).Name.slice(1).replace("saved-1", "_gateway");
    await new guest.constructor(guest.modem, gateway).kill();
  });
  await verb(0, "start");
  expect(await on("cat /root/note")).toBe("first");
});

test("deleting the checkpoints leaves no copy, not even of the killed save, and destroy leaves nothing", async () => {
  for (const name of ["start", "grown"]) await verb(0, "checkpoint", "delete", name, "--yes");
  expect(readdirSync(inLabFolder("checkpoints"))).toEqual([]);
  expect((await engineContents()).filter((entry) => /^volume .*-saved-\d$/.test(entry))).toEqual([]);
  await verb(0, "destroy", "--yes");
  expect(await engineContents()).toEqual(contentsBefore);
});
