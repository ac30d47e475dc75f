// Whose lab is whose, with real Pulumi and the simulator. No guest boots, so the labs stop at their machines.
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../dist/engine/workstation/paths.js";
import { ensureProgram } from "../../dist/engine/workstation/programs.js";
import { testContext } from "../support/context.js";
import { expectExit } from "../support/local-lab.js";
import { useVcenter } from "../support/vcenter/fixture.js";
import { userOf } from "../support/vcenter/user.js";

const CLASS_UP = ["class", "up", "--only-machines"];
const MACHINES = ["--target", "**::labwright:index:Lab::*", "--target", "**labwright:index:Machines**"];
const from = (vcenter, last) => ({ network: { ...vcenter.args().network, firstAddress: `192.0.2.${last}` } });
const vmsOf = async (vcenter) =>
  (await vcenter.state()).vms
    .map(({ name }) => name)
    .filter((name) => /-\d$/.test(name))
    .sort();

test("a lab belongs to its folder, to every file there, and to wherever that folder moves", async () => {
  const vcenter = await useVcenter();
  const user = await userOf(vcenter, { nodes: 1 });
  await user.machinesUp();
  const [copy, fresh, moved] = ["copy", "fresh", "moved"].map((name) => join(user.folder, "..", name));
  const verbIn = async (cwd, exitCode, ...args) =>
    expectExit(await user.labwright([...args, "--json"], { cwd }), exitCode).json;
  cpSync(user.folder, copy, { recursive: true });
  mkdirSync(fresh);
  cpSync(user.file, join(fresh, "lab.yaml"));
  for (const [cwd, ...args] of [
    [copy, "destroy", "--yes"],
    [fresh, "up", "--yes"],
    [fresh, "stop"],
    [fresh, "exec", "1", "true"],
  ])
    expect((await verbIn(cwd, 2, ...args)).error).toMatchObject({
      code: "lab.other-folder",
      message: expect.stringContaining(user.folder),
    });

  cpSync(user.file, join(user.folder, "chapter-2.yaml"));
  await user.verb(0, "stop", "-f", "chapter-2.yaml");
  renameSync(user.folder, moved);
  await verbIn(fresh, 2, "destroy", "--yes");
  await verbIn(moved, 0, "stop", "-f", "chapter-2.yaml");
  expect((await verbIn(copy, 2, "destroy", "--yes")).error.message).toContain(moved);
  expect(await verbIn(moved, 0, "destroy", "--yes")).toMatchObject({ existed: true });
  expect(await vmsOf(vcenter)).toEqual([]);
});

test("`list` finds labs whose files are renamed, invalid or gone, and `destroy --name` removes them", async () => {
  const vcenter = await useVcenter();
  const [inventory, user] = [await vcenter.inventory(), await userOf(vcenter, { nodes: 1 })];
  await user.machinesUp();
  await user.verb(0, "stop");
  user.edit({ name: "next", ...from(vcenter, 21) });
  expect(await user.machinesUp()).toMatch(/The lab demo, .* still runs.*destroy --name demo/);
  user.edit({ name: "third", ...from(vcenter, 31) });
  await user.machinesUp();
  for (const order of ["powerOff", "destroy"]) await vcenter.control(order, { id: (await vcenter.vm("third-1")).id });

  user.write("name: [");
  expect((await user.verb(2, "destroy", "--yes")).error.fix).toContain("destroy --name");
  await vcenter.control("resetCalls");
  const known = { file: user.file, target: "vsphere" };
  expect(await user.verb(0, "list")).toEqual({
    ok: true,
    labs: [
      { name: "demo", ...known, state: "stopped" },
      { name: "next", ...known, state: "running" },
      { name: "third", ...known, state: "missing" },
    ],
  });
  expect((await vcenter.state()).calls.Login).toBe(1);

  rmSync(user.file);
  expect((await user.verb(2, "destroy", "--name", "demo")).error.code).toBe("not-confirmed");
  await user.verb(2, "destroy", "--name", "../demo", "--yes");
  // The marks alone will do.
  rmSync(join(user.home, "state/.pulumi/stacks/labwright/next.json"));
  for (const name of ["demo", "next", "third"])
    expect(await user.verb(0, "destroy", "--name", name, "--yes")).toMatchObject({ existed: true });
  expect([await vcenter.inventory(), (await user.verb(0, "list")).labs]).toEqual([inventory, []]);
});

test("`list` shows `unknown` for a target that never answers, beside one that does", async () => {
  const vcenter = await useVcenter();
  const user = await userOf(vcenter, { nodes: 1 });
  await user.machinesUp();
  const silent = createServer(() => {}).listen(0, "127.0.0.1");
  onTestFinished(() => void silent.close());
  await new Promise((resolve) => silent.once("listening", resolve));
  const record = JSON.parse(readFileSync(join(user.home, "labs/demo/record.json"), "utf8"));
  record.target.server = `127.0.0.1:${silent.address().port}`;
  mkdirSync(join(user.home, "labs/far"));
  writeFileSync(join(user.home, "labs/far/record.json"), JSON.stringify(record));
  expect((await user.verb(0, "list")).labs).toMatchObject([
    { state: "running" },
    { name: "far", state: "unknown", reason: expect.stringContaining("No answer") },
  ]);
});

test("a Pulumi project can move, and its lab can be destroyed when it is gone", async () => {
  const vcenter = await useVcenter();
  const user = await userOf(vcenter, { nodes: 1 });
  await user.verb(0, "init", "--pulumi");
  user.installPackage();
  Object.assign(user.env, user.pulumiEnv);
  expectExit(await user.pulumi(["stack", "init", "dev", "--non-interactive"]));
  expectExit(await user.pulumi(["up", "--yes", "--skip-preview", "--non-interactive", ...MACHINES]));
  const moved = join(user.folder, "..", "moved");
  renameSync(user.folder, moved);
  expectExit(await user.labwright(["stop"], { cwd: moved }));
  rmSync(moved, { recursive: true });
  expectExit(await user.labwright(["destroy", "--name", "demo", "--yes"], { cwd: user.home }));
  expect(await vmsOf(vcenter)).toEqual([]);
});

test("`reap` takes only this file's seats in this folder, from a fresh home, and counts the others", async () => {
  const vcenter = await useVcenter();
  const others = [{ name: "demo-b" }, { target: { folder: "labs/team" } }, { target: { folder: "elsewhere" } }];
  for (const [index, changes] of [{}, ...others].entries()) {
    const user = await userOf(vcenter, { nodes: 1, ...from(vcenter, 11 + index), ...changes });
    await user.verb(0, ...CLASS_UP, "--seats", "1", "--for", "1s");
  }
  const janitor = await userOf(vcenter);
  expect(await janitor.verb(0, "reap", "--yes")).toMatchObject({
    labs: [{ lab: "demo-01", removed: true }],
    othersExpired: 3,
  });
  expect(await vmsOf(vcenter)).toEqual(["demo-01-1", "demo-01-1", "demo-b-01-1"]);
  expect((await janitor.verb(0, "reap", "--all", "--yes")).labs).toHaveLength(3);
  expect(await vmsOf(vcenter)).toEqual([]);
});

test("no expiry comes nearer unasked", async () => {
  const vcenter = await useVcenter();
  const user = await userOf(vcenter, { nodes: 1 });
  const expiries = async () => (await user.verb(0, "class", "status")).seats.map(({ expires }) => expires);
  await user.verb(0, ...CLASS_UP, "--seats", "1");
  await user.verb(0, ...CLASS_UP, "--seats", "2", "--only", "2", "--for", "2d");
  const stale = readFileSync(join(user.folder, "demo.class.json"));
  const [, before] = await expiries();
  await user.verb(0, "class", "extend", "1d");
  const extended = [undefined, new Date(Date.parse(before) + 86_400_000).toISOString()];
  expect(await expiries()).toEqual(extended);

  for (const only of ["1", "2"])
    for (const args of [
      ["class", "extend", "1d", "--from-now"],
      [...CLASS_UP, "--for", "1d"],
    ])
      expect((await user.verb(2, ...args, "--only", only)).error.code).toBe("not-confirmed");
  // As a colleague has it, who has not heard of the extension.
  writeFileSync(join(user.folder, "demo.class.json"), stale);
  await user.verb(0, ...CLASS_UP, "--only", "2");
  expect(await expiries()).toEqual(extended);
  await user.verb(0, "class", "extend", "9d", "--from-now", "--only", "2");
});

test.each([[{}], [{ HOME: "/" }]])("a user ID with no passwd entry brings a lab up, with %j", async (more) => {
  const vcenter = await useVcenter();
  const user = await userOf(vcenter, { nodes: 1 });
  const scratch = join(user.folder, "..");
  const [installed, bin] = ["package", "bin"].map((name) => join(scratch, name));
  mkdirSync(installed);
  cpSync(await ensureProgram("pulumi", testContext()), join(bin, "pulumi"));
  await execa("chown", ["-R", "61234:61234", scratch]);
  const { LABWRIGHT_HOME, VSPHERE_PASSWORD } = user.env;
  const env = {
    LABWRIGHT_HOME,
    VSPHERE_PASSWORD,
    LABWRIGHT_CACHE: join(scratch, "cache"),
    PATH: `${bin}:${process.env.PATH}`,
  };
  const script = 'mount --bind -o ro "$0" "$1"; shift; exec setpriv --reuid=61234 --regid=61234 --clear-groups "$@"';
  const command = [process.execPath, join(installed, "bin", "labwright"), ...CLASS_UP, "--seats", "1"];
  const quiet = { PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true" };
  const options = { cwd: user.folder, env: { ...env, ...quiet, ...more }, extendEnv: false, reject: false, all: true };
  expectExit(await execa("unshare", ["--mount", "sh", "-ec", script, packagePath(), installed, ...command], options));
  expect((await vcenter.vm("demo-01-1")).options["labwright.owner"]).toMatch(/^uid-61234@/);
});
