// A class on real guests, with Debian's registry as its cache, and a Docker Hub that allows little more than one seat.
import { afterAll, beforeAll, expect, test } from "vitest";
import { HUB, startHub } from "../support/hub/hub.js";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";
import { containerGuests } from "../support/vcenter/guests.js";
import { startVsphereLab } from "../support/vcenter/lab.js";

const LIMIT = 20;
const CACHE = "http://172.29.50.13:5000/v2/";
let site, hub, lab, inventory, images;

const verb = async (...args) => expectExit(await lab.labwright([...args, "--json"]));
const inVm = async (name, script) => site.guests.exec((await site.vcenter.vms(name))[0], ["sh", "-ec", script]);

beforeAll(async () => {
  site = await startVsphereLab({
    routes: { api: [], ingress: [], name: HUB },
    startGuests: (net) => containerGuests(net, { templateFiles: () => hub.files }),
  });
  hub = await startHub(site.net, LIMIT);
  ({ inventory } = await site.vcenter.state());
  lab = await makeLab({ ...site.args, nodes: 1, cluster: { kind: "rke", version: "1.30.3", byHand: true } });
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

test("the cache has the cluster's images before the first seat asks", async () => {
  expect((await verb("class", "up", "--seats", "2")).all).not.toContain("could not fetch");
  const { pulls } = await hub.asked();
  expect(pulls.join()).toMatch(/rancher\/hyperkube[^]*library\/busybox/);
  expect(pulls.join()).not.toContain("noiro");
  expect(pulls.length * 2).toBeGreaterThan(LIMIT);
  const listed = (await verb("images")).json.images;
  images = listed.filter((image) => pulls.some((pull) => image.includes(`${pull.split("@")[0]}:`)));
});

test("both seats pull them all, and Docker Hub sees none of that", async () => {
  const before = await hub.asked();
  for (const seat of ["course-01-1", "course-02-1"])
    expectExit(await inVm(seat, images.map((image) => `docker pull -q ${image}`).join("\n")));
  expect(await hub.asked()).toEqual(before);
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
