import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { open } from "../../engine/targets/vsphere/all-labs.js";
import { testContext } from "../support/context.js";
import { useVcenter } from "../support/vcenter/fixture.js";
import { userOf } from "../support/vcenter/user.js";

const JOB = join(import.meta.dirname, "../support/vcenter/take-slot.js");
const SHELF = "/DC0/vm/labs/labwright-leases";

const leased = async (vcenter) => (await vcenter.inventory()).flatMap((path) => /\/ip-([\d.]+)$/.exec(path)?.[1] ?? []);
const markOf = (labId, hours) => ({
  labId,
  lab: `job-${labId}`,
  owner: "",
  expires: new Date(Date.now() + hours * 3_600_000).toISOString(),
});

function leasesOf(vcenter) {
  const inventory = open(vcenter.target);
  onTestFinished(inventory.close);
  return { take: (addresses, mark) => inventory.leases.take(addresses, mark, testContext()) };
}

test("twenty processes racing for ten slots never share one, and the rest queue", async () => {
  const vcenter = await useVcenter();
  const { file, env } = await userOf(vcenter);
  const jobs = Array.from({ length: 20 }, () => {
    const running = execa(process.execPath, [JOB, file, "10"], { env });
    onTestFinished(() => running.kill());
    const lines = createInterface(running.stdout)[Symbol.asyncIterator]();
    const next = async () => (await lines.next()).value ?? (await running);
    const slot = async () => ((line) => (line === "queued" ? slot() : line))(await next());
    return { running, next, slot };
  });
  const expectApart = async (slots) => {
    const addresses = slots.flatMap((slot) => slot.split(" "));
    expect(new Set(addresses).size).toBe(30);
    expect(await leased(vcenter)).toEqual(addresses.sort());
  };
  const finish = (some) => Promise.all(some.map(({ running }) => running.stdin.end("\n") && running));

  await Promise.all(jobs.map(({ next }) => next()));
  for (const { running } of jobs) running.stdin.write("\n");
  const first = await Promise.all(jobs.map(({ next }) => next()));
  const queued = jobs.filter((_, index) => first[index] === "queued");
  expect(queued).toHaveLength(10);
  await expectApart(first.filter((line) => line !== "queued"));

  await finish(jobs.filter((job) => !queued.includes(job)));
  await expectApart(await Promise.all(queued.map(({ slot }) => slot())));
  await finish(queued);
  expect(await leased(vcenter)).toEqual([]);
});

test("a slot that overlaps a held one is not taken, not even in part", async () => {
  const vcenter = await useVcenter();
  const { take } = leasesOf(vcenter);
  expect(await take(["192.0.2.13", "192.0.2.14"], markOf("a1", 1))).toBe(true);
  expect(await take(["192.0.2.11", "192.0.2.12", "192.0.2.13"], markOf("b2", 1))).toBe(false);
  expect(await leased(vcenter)).toEqual(["192.0.2.13", "192.0.2.14"]);
});

test("reap frees an expired lease and an abandoned one, and spares one that is signed late", async () => {
  const vcenter = await useVcenter();
  const [{ take }, user] = [leasesOf(vcenter), await userOf(vcenter, { name: "job" })];
  await take(["192.0.2.11"], markOf("a1", -1));
  await take(["192.0.2.12"], markOf("b2", 1));
  for (const last of [13, 14]) await vcenter.control("addFolder", { path: `${SHELF}/ip-192.0.2.${last}` });

  const reaping = user.spawnLabwright(["reap", "--yes", "--json"]);
  for await (const line of createInterface(reaping.stderr)) if (line.includes("unsigned")) break;
  await vcenter.control("addFolder", { path: `${SHELF}/ip-192.0.2.14/c3 9999999999 job` });
  expect(JSON.parse((await reaping).stdout)).toMatchObject({
    labs: [{ labId: "a1", removed: true }],
    brokenLeases: ["192.0.2.13"],
  });
  expect(await leased(vcenter)).toEqual(["192.0.2.12", "192.0.2.14"]);
});
