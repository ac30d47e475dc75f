import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join, sep } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { newLabels } from "../../../engine/lab/new-labels.js";
import { forgetLab, noteOrganization, recordLab } from "../../../engine/lab/record.js";
import { locateStack, prepareHome } from "../../../components/state/location.js";
import { refuseTeammates } from "../../../components/state/owner.js";
import { pastDeadLocks } from "../../../components/state/pulumi-files.js";
import { testContext } from "../../support/context.js";
import { POSIX } from "../../support/platform.js";

const urn = (stack, type = "Scope") => `urn:pulumi:${stack}::course::labwright:index:${type}::demo`;
let home;

beforeEach(() => {
  home = realpathSync.native(mkdtempSync(join(tmpdir(), "home-")));
  vi.stubEnv("LABWRIGHT_HOME", home);
  vi.stubEnv("PULUMI_HOME", home);
  for (const name of ["BACKEND_URL", "CONFIG_PASSPHRASE", "CONFIG_PASSPHRASE_FILE"]) vi.stubEnv(`PULUMI_${name}`);
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

test("with nothing configured, a file backend and one private passphrase serve", () => {
  const location = locateStack("demo");
  const passphrase = location.env.PULUMI_CONFIG_PASSPHRASE_FILE;
  expect(location).toMatchObject({
    stack: "demo",
    isInline: true,
    env: { PULUMI_BACKEND_URL: `file://${home.replaceAll(sep, "/")}/state` },
  });
  prepareHome(location);
  const first = readFileSync(passphrase, "utf8");
  prepareHome(locateStack("other"));
  expect(readFileSync(passphrase, "utf8")).toBe(first);
  expect(first).toHaveLength(43);
  if (POSIX) expect(statSync(passphrase).mode & 0o777).toBe(0o600);
});

test("the user's own backend and passphrase win", () => {
  vi.stubEnv("PULUMI_BACKEND_URL", "s3://labs");
  vi.stubEnv("PULUMI_CONFIG_PASSPHRASE", "");
  const { env } = locateStack("demo");
  expect([env.PULUMI_BACKEND_URL, env.PULUMI_CONFIG_PASSPHRASE_FILE]).toEqual(["s3://labs", undefined]);
});

test("a lab that `pulumi up` made is found in its own stack, until its keeper is deleted", () => {
  vi.stubEnv("PULUMI_BACKEND_URL", "s3://labs");
  recordLab({ name: "demo" }, urn("dev"));
  recordLab({ name: "demo" }, urn("dev", "NodeSetup"));
  vi.stubEnv("PULUMI_BACKEND_URL");
  forgetLab("demo", urn("dev", "NodeSetup"));
  const found = { stack: "dev", folder: process.cwd(), isInline: false, env: { PULUMI_BACKEND_URL: "s3://labs" } };
  expect(locateStack("demo")).toMatchObject(found);
  expect(() => recordLab({ name: "demo" }, urn("prod"))).toThrow("already belongs to the stack course/dev");
  forgetLab("demo", urn("dev"));
  expect(locateStack("demo").isInline).toBe(true);
});

test("a verb's own project is known for one, however the provider spelt its folder", () => {
  mkdirSync(join(home, "projects", "demo"), { recursive: true });
  symlinkSync(join(home, "projects"), join(home, "link"), "junction");
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(join(home, "link", "demo"));
  recordLab({ name: "demo" }, urn("demo"));
  cwd.mockRestore();
  expect(locateStack("demo").isInline).toBe(true);
});

test("a lock from another machine is never cleared, whatever its user is called", async () => {
  const stack = { name: "demo", cancel: vi.fn() };
  const locked = () =>
    Promise.reject(new Error(`x.json: created by PC\\Wei Ng@not-${hostname()} (pid 4194000) at 2026-01-01`));
  await expect(pastDeadLocks(stack, testContext(), locked)).rejects.toMatchObject({ code: "lab.busy" });
  expect(stack.cancel).not.toHaveBeenCalled();
});

test("on Pulumi Cloud, a stack keeps its organization, a teammate's is refused, and an unfinished update is named", async () => {
  writeFileSync(join(home, "credentials.json"), JSON.stringify({ current: "https://api.pulumi.com" }));
  expect(() => refuseTeammates("demo", "someone-else@laptop")).toThrow(
    expect.objectContaining({ code: "lab.other-owner" }),
  );
  refuseTeammates("demo", newLabels("demo").owner);

  recordLab({ name: "demo" }, urn("dev"));
  noteOrganization("demo", "school");
  recordLab({ name: "demo" }, urn("dev"));
  expect(locateStack("demo").stack).toBe("school/course/dev");

  const conflict = () => Promise.reject(new Error("error: [409] Conflict: Another update is currently in progress."));
  await expect(
    pastDeadLocks({ name: "school/course/dev", workspace: {} }, testContext(), conflict),
  ).rejects.toMatchObject({
    fields: { code: "lab.busy", fix: expect.stringContaining("pulumi cancel --stack school/course/dev") },
  });
});
