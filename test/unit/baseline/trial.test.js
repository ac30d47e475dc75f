import { expect, test } from "vitest";
import { systemNamed } from "../../../engine/baseline/os/index.js";
import { legacyTablesStep } from "../../../engine/baseline/steps/kernel.js";
import { updatesStep } from "../../../engine/baseline/steps/updates.js";
import { judgeTrial } from "../../../engine/baseline/trial.js";
import { EXISTING, planOf, VSPHERE } from "../spec/labs.js";

const GIB = 2 ** 30;
const SOUND = {
  addresses: "2: eth0    inet 192.0.2.11/24 brd 192.0.2.255 scope global eth0",
  routes: "default via 192.0.2.1 dev eth0 proto static",
  resolvers: "nameserver 127.0.0.53\nnameserver 192.0.2.1",
  sizes: `${38 * GIB}\n${40 * GIB}`,
  ahead: 1,
};

function problemsWith(changes) {
  const plan = planOf(VSPHERE);
  const results = judgeTrial({ plan, node: plan.nodes[0], system: systemNamed(plan.os) }, { ...SOUND, ...changes });
  return results.filter(({ problem }) => problem).map(({ id }) => id);
}

test.for([
  [{}, []],
  [{ addresses: "2: eth0    inet 192.0.2.111/24" }, ["address"]],
  [{ routes: "", resolvers: "" }, ["gateway", "name-servers"]],
  [{ resolvers: "nameserver 198.51.100.53\nnameserver 192.0.2.1" }, ["name-servers"]],
  [{ sizes: `${9 * GIB}\n${40 * GIB}` }, ["disk"]],
  [{ ahead: -3600 }, ["clock"]],
])("a trial clone with %j", ([changes, problems]) => expect(problemsWith(changes)).toEqual(problems));

test("automatic upgrades are turned off on our machines, and not on the user's", () => {
  expect([VSPHERE, EXISTING].map((lab) => updatesStep({ plan: planOf(lab) })?.id)).toEqual(["updates", undefined]);
});

test("the legacy iptables modules are loaded only where Rancher's container runs", () => {
  const plan = planOf({ ...VSPHERE, nodes: [{}, { roles: [] }], rancher: { install: "docker" } });
  expect(plan.nodes.map((node) => legacyTablesStep({ plan, node, facts: {} })?.id)).toEqual([
    undefined,
    "legacy-tables",
  ]);
});
