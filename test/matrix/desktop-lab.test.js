// A student's whole way: `labwright up` through the vmrun stand-in, real cloud-init, the baseline, real rke and the gates.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startLaptop } from "../support/desktop/lab.js";
import { localRkeSettings } from "../support/guests.js";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";

let laptop, lab, gates;
const labwright = async (...args) => expectExit(await lab.labwright(args));
const running = async () => (await laptop.vmware.vmrun("list")).slice(1);
const expectGates = ({ json }) => expect(json.checks).toMatchObject(gates.map(({ id }) => ({ id, status: "pass" })));

beforeAll(async () => {
  laptop = await startLaptop();
  lab = await makeLab({ ...laptop.args, ...localRkeSettings(laptop.net) });
  lab.env.LABWRIGHT_HOME = join(lab.home, "Zoë's labs");
});

afterAll(async () => {
  await laptop?.stop();
  lab?.remove();
});

test("`up` ends with every gate passed, on addresses of VMware's network", async () => {
  const { json } = await labwright("up", "--json");
  gates = json.checks.filter(({ id }) => !id.startsWith("preflight."));
  expect(json.nodes.map(({ address }) => address)).toEqual(["172.29.60.11", "172.29.60.12", "172.29.60.13"]);
  expect(gates.filter(({ status }) => status !== "pass")).toEqual([]);
  const areas = new Set(gates.map(({ id }) => id.split(".")[0]));
  expect([...areas].sort()).toEqual("api dns etcd ingress metrics network nodes storage workload".split(" "));
});

test("cloud-init took each guest's settings from its CD, which holds no key any more", async () => {
  const { results } = (await labwright("exec", "--json", "all", "--", "cat", "/var/lib/cloud/data/result.json")).json;
  const clean = { v1: { datasource: expect.stringContaining("NoCloud"), errors: [] } };
  expect(results.map(({ stdout }) => JSON.parse(stdout))).toMatchObject([clean, clean, clean]);
  const seeds = (await running()).map((vmx) => readFileSync(join(dirname(vmx), "seed.iso"), "latin1"));
  expect(seeds.map((seed) => seed.includes("PRIVATE KEY"))).toEqual([false, false, false]);
});

test("after the laptop has slept, `start` resumes the VMs and passes the gates", async () => {
  for (const vmx of await running()) await laptop.vmware.vmrun("suspend", vmx);
  expectGates(await labwright("start", "--json"));
});

test("without VMware Tools, a checkpoint shuts the guests down over SSH, and a reset returns to it", async () => {
  laptop.vmware.host.tools = false;
  await labwright("kubectl", "--", "create", "configmap", "kept");
  expect((await labwright("checkpoint", "save", "monday")).all).not.toContain("power is cut");
  expect(laptop.vmware.calls.filter(({ args }) => args.includes("hard"))).toEqual([]);
  await labwright("kubectl", "--", "create", "configmap", "later");
  expectGates(await labwright("reset", "--yes", "--json"));
  const found = await labwright("kubectl", "--", "get", "configmap", "kept", "later", "--ignore-not-found", "-o=name");
  expect(found.stdout).toBe("configmap/kept");
});

test("`destroy` leaves no VM", async () => {
  const files = await running();
  await labwright("destroy", "--yes");
  expect(await running()).toEqual([]);
  for (const vmx of files) expect(() => readFileSync(vmx)).toThrow("ENOENT");
});
