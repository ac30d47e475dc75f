// Commands that start while another is changing the lab.
import { readdirSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { engineContents, expectExit, untilPrinted } from "../support/local-lab.js";

let lab, contentsBefore;

/** Pauses `first` once it has printed `cue`, until `second` says that it waits for it. */
async function overlap(first, cue, second) {
  const holder = lab.spawnLabwright(first);
  await untilPrinted(holder, cue);
  holder.killGroup("SIGSTOP");
  const waiter = lab.spawnLabwright(second);
  try {
    await untilPrinted(waiter, `waiting for process ${holder.pid}`);
  } finally {
    holder.killGroup("SIGCONT");
  }
  expectExit(await holder);
  return expectExit(await waiter);
}

beforeAll(async () => {
  contentsBefore = await engineContents();
  lab = await makeLab({ name: "shared", nodes: 1, cluster: "none" });
});

afterAll(async () => {
  await lab.labwright(["destroy", "--yes"]);
  lab.remove();
});

test("a second `up` waits for the first, and finds nothing to make", async () => {
  expect((await overlap(["up"], "Create shared-1", ["up"])).stderr).not.toContain("Create shared-1");
});

test("`destroy` waits for a checkpoint, and leaves neither it nor a lock", async () => {
  const { stdout } = await overlap(["checkpoint", "save", "a"], "> ", ["destroy", "--yes", "--json"]);
  expect(JSON.parse(stdout).existed).toBe(true);
  expect(await engineContents()).toEqual(contentsBefore);
  expect(readdirSync(lab.home).filter((name) => name.includes("lock"))).toEqual([]);
});
