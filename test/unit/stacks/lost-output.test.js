import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../../engine/workstation/paths.js";
import { makeLab } from "../../support/lab.js";

async function useLab(content) {
  const lab = await makeLab(content);
  onTestFinished(lab.remove);
  return lab;
}

const inShell = (lab, script) =>
  execa("bash", ["-c", script, process.execPath, packagePath("bin", "labwright")], {
    cwd: lab.folder,
    env: lab.env,
    reject: false,
  });

test.runIf(existsSync("/dev/full")).each([
  ["plan --json", 3],
  ["validate", 3],
  ["--help", 3],
  ["run --json -f none -- true", 125],
])("`%s` fails where its output cannot be written", async (words, exitCode) => {
  const result = await inShell(await useLab({ name: "demo" }), `"$0" "$1" ${words} >/dev/full`);
  expect(result).toMatchObject({ exitCode, stderr: expect.stringContaining("output could not be written") });
});

test.runIf(process.platform === "linux")("and where only a part of it fits", async () => {
  const lab = await useLab({ name: "demo" });
  expect(await inShell(lab, 'ulimit -f 1; "$0" "$1" plan --json >plan.json')).toMatchObject({ exitCode: 3 });
  expect(statSync(join(lab.folder, "plan.json")).size).toBe(1024);
});

test.runIf(process.platform !== "win32")(
  "a reader that leaves early gets the code of SIGPIPE, and no message",
  async () => {
    const lab = await useLab({ name: "demo", nodes: 2000, network: { subnet: "172.28.0.0/16" }, cluster: "none" });
    const script = '"$0" "$1" plan --json | head -1; exit "${PIPESTATUS[0]}"';
    expect(await inShell(lab, script)).toMatchObject({ exitCode: 141, stdout: "{", stderr: "" });
  },
);

test("`run` with a bad lab file replaces the last run's results with that failure", async () => {
  const lab = await useLab("name: demo\nnodes: many\n");
  const read = (name) => readFileSync(join(lab.folder, "labwright-results", name), "utf8");
  mkdirSync(join(lab.folder, "labwright-results"));
  writeFileSync(join(lab.folder, "labwright-results", "junit.xml"), '<testsuites failures="0"/>');
  expect((await lab.labwright(["run", "--", "true"])).exitCode).toBe(125);
  expect(read("junit.xml")).toMatch(/failures="1"[^]*lab\.yaml:2: /);
  expect(JSON.parse(read("result.json"))).toMatchObject({ ok: false, exitCode: 125, error: { code: "lab.invalid" } });
});
