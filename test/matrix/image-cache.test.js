// A class on real guests, with Debian's registry as its cache, and a Docker Hub that allows one seat's pulls.
import { maxBy } from "es-toolkit";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startSiteWithHub } from "../support/hub/hub.js";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";

// What a seat of one node pulls, and one more for the last test.
const LIMIT = 15 + 1;
const CACHE = "http://172.29.50.13:5000/v2/";
let site, hub, lab, inventory;

const verb = async (...args) => expectExit(await lab.labwright([...args, "--json"]));
async function inVm(name, script) {
  const result = await site.guests.exec((await site.vcenter.vms(name))[0], ["sh", "-ec", script]);
  return { ...result, all: result.stderr };
}

beforeAll(async () => {
  site = await startSiteWithHub({ limit: LIMIT, seconds: 0 });
  ({ hub } = site);
  ({ inventory } = await site.vcenter.state());
  lab = await makeLab({ ...site.args, nodes: 1, cluster: { kind: "rke", version: "1.30.3" } });
});
afterAll(async () => {
  await site?.stop();
  lab?.remove();
});

test("`template check --boot` logs in to its clone, and names the package sources that this template lacks", async () => {
  const { json } = expectExit(await lab.labwright(["template", "check", "--boot", "--json"]), 3);
  expect(json.error).toMatchObject({ code: "template.packages" });
  expect((await site.vcenter.state()).inventory).toEqual(inventory);
});

test("one that cannot reach its upstream says so", async () => {
  const other = await makeLab({ ...site.args, name: "cut", nodes: 1, imageCache: { upstream: "http://127.0.0.1:9" } });
  onTestFinished(other.remove);
  const failed = await other.labwright(["class", "up", "--seats", "1"]);
  expectExit(await other.labwright(["class", "destroy", "--yes"]));
  expect(expectExit(failed, 3).all).toContain("The cache starts only if it can reach http://127.0.0.1:9");
  expect((await site.vcenter.state()).inventory).toEqual(inventory);
});

test("two seats come up through it, and Docker Hub is asked for each image once", async () => {
  const { all, json } = await verb("class", "up", "--seats", "2");
  expect(all).not.toContain("image cache");
  expect(json.seats).toMatchObject([{ result: "up" }, { result: "up" }]);
  const { pulls, layers } = await hub.asked();
  expect(pulls.join()).toContain("rancher/hyperkube");
  expect(pulls).toEqual([...new Set(pulls)]);
  const largest = maxBy(Object.values(layers), ({ size }) => size);
  expect(largest.sent / largest.size).toBeLessThan(1.2);
});

test("nothing but a seat reaches it, and a seat cannot push", async () => {
  expectExit(await inVm("course-01-1", `curl -sf -m 3 ${CACHE}`));
  expect((await site.net.exec(hub.guest, ["curl", "-sf", "-m", "3", CACHE])).exitCode).toBe(28);
  expect((await inVm("course-01-1", `curl -sf -X POST ${CACHE}library/busybox/blobs/uploads/`)).exitCode).toBe(22);
});

test("while it is down, a seat pulls directly", async () => {
  expectExit(await inVm("course-cache", "systemctl stop docker-registry"));
  expectExit(await inVm("course-01-1", "docker pull -q nginx:1"));
  expect((await hub.asked()).pulls.at(-1)).toContain("library/nginx");
});

test("it goes with the class", async () => {
  await verb("class", "destroy", "--yes");
  expect((await site.vcenter.state()).inventory).toEqual(inventory);
});
