// No path changes or wipes a cluster that is not the lab's. The traces are those that each installer leaves.
import { afterAll, beforeAll, expect, test } from "vitest";
import { localRkeSettings } from "../support/guests.js";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";
import { startWiredHosts } from "../support/wired-hosts.js";

const KUBEADM = "/etc/kubernetes/pki/ca.crt";
const TRACES = [KUBEADM, "/var/lib/rancher/rke2/agent/x", "/etc/origin/node/client-ca.crt"];

let site, lab;
const write = (nodes, more) => lab.write({ name: "guest", ...site.settings, nodes, ...more });
const plant = (host, path) => site.on(host, 'mkdir -p "$(dirname "$1")"; echo theirs >"$1"', path);
const clear = (host) => site.on(host, "rm -rf /etc/kubernetes /etc/origin /var/lib/rancher/rke2");
const withRke = () => localRkeSettings(site.net);

async function expectRefused(host) {
  const look = () => site.on(host, "set +e; hostname; id lab 2>&1; ufw status 2>&1; true");
  const before = await look();
  const { causes } = expectExit(await lab.labwright(["up", "--yes", "--json"]), 4).json;
  expect(causes).toMatchObject([{ id: "leftovers.cluster" }]);
  expect(await look()).toBe(before);
}

beforeAll(async () => {
  [site, lab] = [await startWiredHosts(["a", "b"]), await makeLab()];
});
afterAll(async () => {
  await site?.close();
  lab?.remove();
});

test.each(TRACES)("`cluster: none` is refused on a host with %s", async (path) => {
  await clear("b");
  await plant("b", path);
  write([site.node("b")], { cluster: "none" });
  await expectRefused("b");
});

test("so is that host as a spare", async () => {
  write([site.node("a"), site.node("b", [])], withRke());
  await expectRefused("b");
});

test("and under the name of a node that was elsewhere", async () => {
  write([site.node("a")], { cluster: "none" });
  expectExit(await lab.labwright(["up"]));
  write([{ ...site.node("b"), name: "a" }], { cluster: "none" });
  await expectRefused("b");
});

test("a student's own cluster on prepared nodes is no fault, and none of ours goes over it", async () => {
  write([site.node("a")], { cluster: "none" });
  await plant("a", KUBEADM);
  expectExit(await lab.labwright(["up", "--yes"]));
  write([site.node("a")], withRke());
  await expectRefused("a");
});

test("`destroy` leaves a host that has been given another cluster since", async () => {
  await clear("a");
  expectExit(await lab.labwright(["up"]));
  await plant("a", KUBEADM);
  expect(expectExit(await lab.labwright(["destroy", "--yes"])).stderr).toContain(
    "a holds a cluster that is not this lab's",
  );
  expect(await site.on("a", `cat ${KUBEADM}`)).toBe("theirs");
});
