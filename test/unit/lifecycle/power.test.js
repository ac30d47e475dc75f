import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { execa } from "execa";
import { expect, test } from "vitest";
import { free } from "../../../engine/lifecycle/leaders.js";
import { startMachines, stopMachines } from "../../../engine/lifecycle/power.js";
import { fixClock } from "../../../engine/lifecycle/wake.js";
import { testContext } from "../../support/context.js";
import { LINUX } from "../../support/platform.js";
import { planOf, scratchFolder } from "../spec/labs.js";

test("etcd's nodes stop last and start first, and together", async () => {
  const nodes = Object.entries({ w: "worker", e1: "etcd", c: "controlplane", e2: "etcd", e3: "etcd" });
  const plan = planOf({ nodes: nodes.map(([name, role]) => ({ name, roles: [role] })) });
  let seen = [];
  const flip = async (name) => {
    seen.push(name);
    await setImmediate();
    seen.push("|");
  };
  await stopMachines({ stop: flip }, plan, testContext());
  expect(seen.join("")).toBe("w|c|e1e2e3|||");
  seen = [];
  await startMachines({ start: flip }, plan, testContext());
  expect(seen.join("")).toBe("e1e2e3|||c|w|");
});

test.runIf(LINUX).for([
  ["an hour behind", { off: -3600 }, true],
  ["a minute ahead", { off: 60 }, true],
  ["right", { off: 0 }, false],
  ["off in a container", { off: -3600, container: true }, false],
  ["steered by a time server", { off: -3600, synchronized: "yes" }, false],
  ["behind after the laptop has slept, and does not know", { off: -3600, synchronized: "yes", slept: true }, true],
])("a clock that is %s", async ([, { off, container, synchronized = "no", slept }, isSet]) => {
  // Nothing on this PATH can reach the real clock.
  const folder = scratchFolder();
  const set = join(folder, "set");
  const programs = {
    "systemd-detect-virt": `exit ${container ? 0 : 1}`,
    timedatectl: `echo 'System clock synchronized: ${synchronized}'`,
    grep: 'exec /bin/grep "$@"',
    date: `if [ "$1" = -u ]; then echo "$3" >${set}; else echo $(($(/bin/date +%s) + ${off})); fi`,
  };
  for (const [name, text] of Object.entries(programs))
    writeFileSync(join(folder, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  const run = ([, ...args]) => execa("/bin/sh", args, { env: { PATH: folder }, extendEnv: false, reject: false });
  const began = Date.now() / 1000;
  await fixClock({ name: "a", run }, testContext(), slept);
  expect(existsSync(set)).toBe(isSet);
  if (isSet) expect(Number(readFileSync(set, "utf8").slice(1))).toBeGreaterThanOrEqual(began);
});

test("only a leader's lease from before the start is freed, and only in the version that was seen", async () => {
  const now = Date.now();
  const lease = (name, age) => ({
    metadata: { name, resourceVersion: "7" },
    spec: { renewTime: new Date(now - age * 1000).toISOString() },
  });
  const items = [lease("kube-controller-manager", 60), lease("kube-scheduler", 15), lease("a student's", 60)];
  const patches = [];
  const api = { reach() {}, list: async () => ({ items, now }), patch: (...args) => patches.push(args) };
  await free(api, performance.now() - 20_000, testContext().signal);
  expect(patches).toEqual([
    [
      expect.stringMatching(/\/kube-controller-manager$/),
      { metadata: items[0].metadata, spec: { holderIdentity: "" } },
    ],
  ]);
});
