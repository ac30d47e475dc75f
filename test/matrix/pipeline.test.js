// What a pipeline calls, on `local`: the samples, `run` with a real cluster, and `withLab`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { withLab } from "labwright/testing";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ensureProgram } from "../../dist/engine/workstation/programs.js";
import { toolPath } from "../support/ci/tools.js";
import { testContext } from "../support/context.js";
import { KUBERNETES } from "../support/guest-images.js";
import { makeLab } from "../support/lab.js";
import { engineContents, expectExit } from "../support/local-lab.js";

let lab, contentsBefore;

beforeEach(async () => {
  contentsBefore = await engineContents();
  lab = await makeLab({ name: "job", nodes: 1 });
});

afterEach(async () => {
  vi.unstubAllEnvs();
  lab.remove();
  expect(await engineContents()).toEqual(contentsBefore);
});

test.for(["github-actions.yml", "github-hosted.yml"])("actionlint accepts %s, and not a spoilt one", async (name) => {
  const sample = readFileSync(join(import.meta.dirname, "../../examples/ci", name), "utf8");
  const lint = (input) => execa(toolPath("actionlint"), ["-"], { input, reject: false, all: true });
  expectExit(await lint(sample));
  expectExit(await lint(sample.replace("runs-on", "runs_on")), 1);
});

test("the command finds a proven cluster through KUBECONFIG and the lab's URLs, and its failure leaves a bundle", async () => {
  const kubectl = await ensureProgram("kubectl", testContext(), { kubernetes: KUBERNETES });
  const script = '"$0" get nodes -o name && curl -s -o /dev/null -w "%{http_code}" "$LABWRIGHT_HTTP_URL" && exit 7';
  const { stdout } = expectExit(await lab.labwright(["run", "--", "sh", "-c", script, kubectl]), 7);
  const saved = (name) => readFileSync(join(lab.folder, "labwright-results", name), "utf8");
  const { name, timings, files } = JSON.parse(saved("result.json"));
  expect(stdout).toMatch(new RegExp(`^node/${name}-1\n[24]0\\d$`));
  expect(Object.keys(timings)).toEqual(expect.arrayContaining(["install", "gates"]));
  expect((await execa`tar -tzf ${files.bundle}`).stdout).toContain("bundle.json");
  expect(saved("junit.xml")).toMatch(/failures="1"[^]*name="ingress\.url"/);
});

test("withLab destroys its lab when the test fails, and passes the failure on", async () => {
  for (const [name, value] of Object.entries(lab.env)) vi.stubEnv(name, value);
  lab.write({ name: "job", nodes: 1, cluster: "none" });
  const failing = withLab(lab.file, async ({ exec }) => {
    throw new Error(`on ${(await exec(1, ["hostname"])).stdout.trim()}`);
  });
  await expect(failing).rejects.toThrow(/^on job-[0-9a-f]{6}-1$/);
});
