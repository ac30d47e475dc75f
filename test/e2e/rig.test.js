// Other tests lean on the rig's verdicts, so here each of them is seen to go both ways.
import { mkdirSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { withHosts } from "../../engine/host/hosts.js";
import { imageOf, startNetwork } from "../support/guests.js";
import { makeLab } from "../support/lab.js";
import { leftoversSince, snapshot } from "../support/leftovers.js";

test("the tests have no network but loopback", () => {
  expect(Object.keys(networkInterfaces())).toEqual(["lo"]);
});

test("a derived guest boots and reboots behind its bastion, and counts as a leftover until it is removed", async () => {
  const before = snapshot();
  const network = await startNetwork({ subnet: "172.29.9.0/24", gateway: "172.29.9.1" });
  try {
    const guest = await network.startGuest({ image: imageOf("rig"), name: "one", address: "172.29.9.11" });
    const look = "cat /etc/greeting; which tree nano >&2";
    expect(await network.exec(guest, ["sh", "-c", look])).toEqual({
      exitCode: 1,
      stdout: "hello world\n",
      stderr: "/usr/bin/tree\n",
    });
    expect((await network.exec(guest, ["greet", "good"], { input: "day" })).stdout).toBe("good day\n");

    await network.exec(guest, ["touch", "/run/first-boot"]);
    await network.reboot(guest);
    const check = ["sh", "-c", "test ! -e /run/first-boot && docker images --format '{{.Repository}}'"];
    const { stdout } = await withHosts([guest.machine], (hosts) => hosts.get("one").run(check));
    expect(stdout).toContain("/kubernetes");

    const found = (await leftoversSince(before, 0)).join("\n");
    for (const kind of [/^container .*-one$/m, /^process .*relay/m, /^process .*\/sbin\/init/m, /^cgroup /m])
      expect(found).toMatch(kind);
  } finally {
    await network.close();
  }
  expect(await leftoversSince(before)).toEqual([]);
});

test("the stand-in language host runs a project's main with its configuration, and reports a failure", async () => {
  const lab = await makeLab();
  onTestFinished(lab.remove);
  const project = { name: "p", main: "built/program.js", runtime: { name: "nodejs", options: { typescript: false } } };
  const program = `import { Config } from "@pulumi/pulumi";
    export const word = new Config().get("word") ?? process.exit(7);
    export const compiles = process.env.PULUMI_NODEJS_TYPESCRIPT === "true";`;
  mkdirSync(join(lab.folder, "built"));
  writeFileSync(join(lab.folder, "Pulumi.yaml"), JSON.stringify(project));
  writeFileSync(join(lab.folder, "package.json"), JSON.stringify({ type: "module" }));
  writeFileSync(join(lab.folder, project.main), program);
  lab.installPackage();
  await lab.pulumi(["stack", "init", "test"]);

  const up = (...args) => lab.pulumi(["up", "--yes", "--skip-preview", ...args]);
  expect(await up()).toMatchObject({ failed: true, all: expect.stringContaining("ended with code 7") });
  expect(await up("--config", "word=hello")).toMatchObject({ exitCode: 0 });
  expect((await lab.pulumi(["stack", "output", "--json"])).json).toEqual({ word: "hello", compiles: false });
});
