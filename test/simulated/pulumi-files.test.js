// What we take for granted of Pulumi's own files, held against the real program.
import { existsSync, readdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { locateStack, prepareHome } from "../../components/state/location.js";
import { loggedInBackend, pastDeadLocks, removeCutLocks, withSpareState } from "../../components/state/pulumi-files.js";
import { ensureProgram } from "../../engine/workstation/programs.js";
import { testContext } from "../support/context.js";
import { makeLab } from "../support/lab.js";

const pulumi = await ensureProgram("pulumi", testContext());

async function emptyHome() {
  const user = await makeLab();
  for (const [name, value] of Object.entries(user.env)) vi.stubEnv(name, value);
  onTestFinished(() => [vi.unstubAllEnvs(), user.remove()]);
  return user;
}

/** A stack in the home's own backend, whose program runs `program`. */
async function stackOf(program) {
  const { LocalWorkspace, PulumiCommand } = await import("@pulumi/pulumi/automation/index.js");
  const location = locateStack("demo");
  prepareHome(location);
  const pulumiCommand = await PulumiCommand.get({ root: join(pulumi, "..", "..") });
  const options = { pulumiCommand, envVars: location.env, workDir: location.folder };
  const stack = await LocalWorkspace.createStack({ stackName: "demo", projectName: "labwright", program }, options);
  return { location, stack };
}

test("the backend of `pulumi login` is found", async () => {
  const { pulumiEnv } = await emptyHome();
  expect(loggedInBackend()).toBeUndefined();
  await execa(pulumi, ["login", pulumiEnv.PULUMI_BACKEND_URL], { env: { PULUMI_SKIP_UPDATE_CHECK: "true" } });
  expect(loggedInBackend()).toBe(pulumiEnv.PULUMI_BACKEND_URL);
});

test("a state that is cut short comes back whole", async () => {
  const { home } = await emptyHome();
  const { location, stack } = await stackOf(async () => ({ answer: 42 }));
  await stack.up();
  const context = testContext();
  await withSpareState(location, context, async () => {
    // As Pulumi does it: a new file takes the place of the old.
    const state = join(home, "state", ".pulumi", "stacks", "labwright", "demo.json");
    await execa("sh", ["-c", 'head -c 100 "$1" >"$1.new" && mv "$1.new" "$1"', "sh", state]);
    truncateSync(`${state}.attrs`, 5);
    await expect(stack.outputs()).rejects.toThrow();
  });
  expect((await stack.outputs()).answer.value).toBe(42);
});

test("the lock of a living Pulumi stands, and that of a killed one, or one that is cut short, is cleared", async () => {
  const { home } = await emptyHome();
  let hasBegun,
    isFirst = true;
  const begun = new Promise((resolve) => (hasBegun = resolve));
  const { location, stack } = await stackOf(async () => {
    if (!isFirst) return { answer: 42 };
    isFirst = false;
    await new Promise(() => hasBegun());
  });
  const first = stack.up().catch(() => {});
  await begun;
  const up = () => pastDeadLocks(stack, testContext(), () => stack.up(), { waitSeconds: 0, foreignSeconds: Infinity });
  const { code, message } = await up().catch((error) => error);
  expect(code).toBe("lab.busy");

  process.kill(Number(/process (\d+)/.exec(message)[1]), "SIGKILL");
  await first;
  const locks = join(home, "state", ".pulumi", "locks", "organization", "labwright", "demo");
  expect(readdirSync(locks)).not.toEqual([]);
  writeFileSync(join(locks, "cut.json"), '{"pid":');
  removeCutLocks(location);
  await up();
  expect([(await stack.outputs()).answer.value, existsSync(join(locks, "cut.json"))]).toEqual([42, false]);
});
