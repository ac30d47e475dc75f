// A home that fills up while Pulumi writes to it. It is a small file system in a mount namespace of its own.
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isJSON } from "es-toolkit";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { engineContents, expectExit, untilPrinted, whileRunning } from "../support/local-lab.js";

const COMMAND = join(import.meta.dirname, "../../bin/labwright");
const HOME_MIB = 32;
const FILL = `cat /dev/zero >"$0/filler" 2>/dev/null; true`;
let lab, namespace, home, contentsBefore;

function labwright(...args) {
  const entering = ["--mount", "--target", namespace.pid, `--wd=${lab.folder}`, process.execPath, COMMAND];
  return execa("nsenter", [...entering, ...args].map(String), {
    env: lab.env,
    reject: false,
    all: true,
    stdin: "ignore",
    detached: true,
  });
}

/** Fills the disk at `cue`, kills the command once Pulumi has emptied its state, and makes room again. */
async function spoil(args, cue) {
  const command = labwright(...args);
  await untilPrinted(command, cue);
  expect(() => writeFileSync(join(home, "filler"), Buffer.alloc(HOME_MIB * 2 ** 20))).toThrow("ENOSPC");
  const isCut = () => !isJSON(readFileSync(join(home, "state/.pulumi/stacks/labwright/full.json"), "utf8"));
  await whileRunning(command, isCut);
  process.kill(-command.pid, "SIGKILL");
  await command;
  expect(isCut()).toBe(true);
  rmSync(join(home, "filler"));
}

beforeAll(async () => {
  contentsBefore = await engineContents();
  lab = await makeLab({ name: "full", nodes: 1, cluster: "none" });
  const mounting = `mount -t tmpfs -o size=${HOME_MIB}m,mode=700 tmpfs "$0" && echo && exec sleep infinity`;
  namespace = execa("unshare", ["--mount", "sh", "-c", mounting, lab.home], { reject: false });
  await once(namespace.stdout, "data");
  home = join(`/proc/${namespace.pid}/root`, lab.home);
});

afterAll(async () => {
  rmSync(join(home, "filler"), { force: true });
  await labwright("destroy", "--yes");
  namespace.kill();
  await namespace;
  lab.remove();
});

test("`up` carries on from the last whole state", async () => {
  await spoil(["up"], "Create full-1");
  const { stderr } = expectExit(await labwright("up"));
  expect(stderr).toContain("The state of full was cut short");
  expect(expectExit(await labwright("exec", "1", "--", "hostname")).stdout).toContain("full-1");
});

test("a lab still opens after its project file was left empty", async () => {
  writeFileSync(join(home, "projects/full/Pulumi.yaml"), "");
  expect(expectExit(await labwright("exec", "1", "--", "hostname")).stdout).toContain("full-1");
});

test("`destroy` carries on too, past a lock that was cut short, and leaves nothing", async () => {
  await spoil(["destroy", "--yes"], "> ");
  const locks = join(home, "state/.pulumi/locks/organization/labwright/full");
  mkdirSync(locks, { recursive: true });
  writeFileSync(join(locks, "cut.json"), "");
  expect(JSON.parse(expectExit(await labwright("destroy", "--yes", "--json")).stdout).existed).toBe(true);
  expect(await engineContents()).toEqual(contentsBefore);
  expect(readdirSync(join(home, "projects"))).toEqual([]);
});

test("a lock that was cut short before its stack was made does not keep the lab from coming up", async () => {
  const locks = join(home, "state/.pulumi/locks/organization/labwright/full");
  for (const folder of [locks, join(home, "projects/full")]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(home, "projects/full/Pulumi.yaml"), "{name: labwright, runtime: nodejs}");
  writeFileSync(join(locks, "cut.json"), "");
  expectExit(await labwright("up"));
  expectExit(await labwright("destroy", "--yes"));
});

test.each([
  ["starts", () => execa("sh", ["-c", FILL, home], { reject: false })],
  ["removes its lab", () => {}],
])("`reap` leaves nothing of a run whose disk was full when it %s", async (_moment, prepare) => {
  const ofRuns = () =>
    readdirSync(home, { recursive: true }).filter((path) =>
      /^(labs|copies|projects)\/full-|\/stacks\/.*\/full-\w+\.json$/.test(path),
    );
  await prepare();
  const { all } = await labwright("run", "--timeout=30s", "--", "sh", "-c", FILL, lab.home);
  expect(all).toMatch(/no space left/i);
  rmSync(join(home, "filler"));
  const reap = async () => (expectExit(await labwright("reap", "--yes")), ofRuns());
  await expect.poll(reap, { timeout: 60_000, interval: 2000 }).toEqual([]);
  expect(await engineContents()).toEqual(contentsBefore);
});
