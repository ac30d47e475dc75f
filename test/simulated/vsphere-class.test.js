// Real Pulumi and the simulator. No guest boots, so the seats stop at their machines.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useVcenter } from "../support/vcenter/fixture.js";
import { userOf } from "../support/vcenter/user.js";

const UP = ["class", "up", "--only-machines"];
const DAY = 86_400_000;
// Above the highest that Linux gives out.
const NO_PROCESS = 2 ** 22 + 1;

const seatVms = async (vcenter) =>
  Object.fromEntries(
    (await vcenter.state()).vms.filter(({ name }) => /^demo-\d\d-\d$/.test(name)).map(({ name, id }) => [name, id]),
  );

test("a class too big for the subnet or the cluster is refused before anything is made", async () => {
  const vcenter = await useVcenter();
  const [inventory, user] = [await vcenter.inventory(), await userOf(vcenter)];
  expect((await user.verb(2, ...UP, "--seats", "82")).error.message).toBe(
    "The class needs 246 addresses, and 192.0.2.0/24 has 244 left.",
  );
  expect(JSON.stringify((await user.verb(3, ...UP, "--seats", "81")).error)).toMatch(
    /243 new machines.*needs 972 GiB more memory/,
  );
  expect(await vcenter.state()).toMatchObject({ inventory, logins: 0 });
  expect((await user.verb(2, "class", "status")).error.code).toBe("class.missing");
});

test("a class carries on past a failed seat, follows its roster, and leaves nothing", async () => {
  const vcenter = await useVcenter();
  const [inventory, user] = [await vcenter.inventory(), await userOf(vcenter, { nodes: 1 })];
  const roster = (...names) =>
    writeFileSync(join(user.folder, "roster.csv"), ["Name", ...names].join("\n")) ?? ["--roster", "roster.csv"];

  await vcenter.control("inject", { method: "CloneVM_Task", kind: "fail" });
  const { seats } = await user.verb(0, ...UP, ...roster("Ana", "Bo"), "--for", "1d");
  expect(seats).toMatchObject([
    { seat: 1, owner: "Ana", lab: "demo-01", ok: true },
    { seat: 2, owner: "Bo", ok: true },
  ]);
  expect((await vcenter.state()).calls.CloneVM_Task).toBe(3);
  const before = await seatVms(vcenter);

  const edited = [...UP, ...roster("Cy", "Bo"), "--only", "Cy"];
  expect((await user.verb(2, ...edited)).error.message).toContain("destroys seat 1 (Ana)");
  expect((await user.verb(0, ...edited, "--yes")).seats).toMatchObject([
    { seat: 1, result: "destroyed" },
    { seat: 3, result: "up" },
  ]);
  expect(await seatVms(vcenter)).toEqual({ "demo-02-1": before["demo-02-1"], "demo-03-1": expect.any(String) });

  await user.verb(0, "class", "extend", "2d", "--only", "2");
  await user.verb(0, "class", "stop", "--only", "3");
  await vcenter.control("resetCalls");
  expect((await user.verb(0, "class", "status")).seats).toMatchObject([
    { owner: "Bo", state: "running", expires: new Date(Date.parse(seats[1].expires) + 2 * DAY).toISOString() },
    { owner: "Cy", state: "stopped", machines: [{ name: "demo-03-1" }] },
  ]);
  // One finds the datacenter.
  expect((await vcenter.state()).calls).toMatchObject({ Login: 1, CreateContainerView: 2 });

  await user.verb(0, "class", "destroy", "--yes");
  expect(await vcenter.state()).toMatchObject({ inventory, logins: 0 });
  expect(existsSync(join(user.folder, "demo.class.json"))).toBe(false);
});

test("reap needs no state, waits for a living lock only, and takes nothing that has not expired", async () => {
  const vcenter = await useVcenter();
  const [teacher, janitor] = [await userOf(vcenter, { nodes: 1 }), await userOf(vcenter)];
  await teacher.verb(0, ...UP, "--seats", "3", "--for", "1d");
  await teacher.verb(0, "class", "extend", "0.1s", "--from-now", "--only", "1,2", "--yes");
  // It inherits the marks.
  await vcenter.control("copy", { id: (await vcenter.vm("demo-01-1")).id, folder: "/DC0/vm", name: "demo-01-1-copy" });
  const before = await seatVms(vcenter);
  expect(await janitor.verb(0, "reap")).toMatchObject({ labs: [{ removed: false }, { removed: false }], others: 1 });
  expect(await seatVms(vcenter)).toEqual(before);

  const lock = (lab, pid) => {
    const folder = join(teacher.home, "state/.pulumi/locks/organization/labwright", lab);
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(folder, "held.json"),
      JSON.stringify({ pid, username: "ada", hostname: hostname(), timestamp: new Date() }),
    );
  };
  lock("demo-01", process.pid);
  lock("demo-02", NO_PROCESS);
  const { labs } = await teacher.verb(3, "reap", "--yes");
  expect(labs.toSorted((one, other) => one.lab.localeCompare(other.lab))).toMatchObject([
    { error: { code: "lab.busy" } },
    { removed: true },
  ]);
  expect(Object.keys(await seatVms(vcenter)).sort()).toEqual(["demo-01-1", "demo-03-1"]);

  expect((await janitor.verb(0, "reap", "--yes")).labs).toMatchObject([{ lab: "demo-01", removed: true }]);
  expect(await seatVms(vcenter)).toEqual({ "demo-03-1": before["demo-03-1"] });
  await vcenter.vm("demo-01-1-copy");

  // Another class of that name must not take the seat over.
  rmSync(join(teacher.folder, "demo.class.json"));
  teacher.edit({ network: { ...vcenter.args().network, firstAddress: "192.0.2.101" } });
  expect((await teacher.verb(2, ...UP, "--seats", "3", "--only", "3")).seats).toMatchObject([
    { error: { code: "lab.other-class" } },
  ]);
  await teacher.verb(0, "class", "destroy", "--yes", "--only", "3");
  expect(await seatVms(vcenter)).toEqual({ "demo-03-1": before["demo-03-1"] });
});

test("a new class that would pull from Docker Hub has a cache, which follows its seats' expiry and goes with the last", async () => {
  const vcenter = await useVcenter();
  const [inventory, user] = [await vcenter.inventory(), await userOf(vcenter, { nodes: 1, cluster: "rke" })];
  expect(await user.verb(0, "class", "plan", "--seats", "1")).toMatchObject({
    pulls: 15,
    cache: { address: "192.0.2.12" },
  });
  await user.verb(0, ...UP, "--seats", "1", "--for", "1d");
  expect((await user.verb(0, "class", "plan", "--seats", "2")).seats[1].nodes[0].address).toBe("192.0.2.13");

  const { seats } = await user.verb(0, "class", "extend", "1d");
  expect(await vcenter.vm("demo-cache")).toMatchObject({
    cpus: 1,
    memoryMiB: 1024,
    linked: true,
    options: { "labwright.expires": seats[0].expires },
  });
  await user.verb(0, "class", "destroy", "--yes");
  expect(await vcenter.inventory()).toEqual(inventory);
});
