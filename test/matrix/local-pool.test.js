// A pool of one on `local`, and the jobs of its lab file.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { withLab } from "labwright/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { ensureProgram } from "../../dist/engine/workstation/programs.js";
import { testContext } from "../support/context.js";
import { KUBERNETES } from "../support/guest-images.js";
import { makeLab } from "../support/lab.js";
import { engineContents, expectExit, whileRunning } from "../support/local-lab.js";
import { pool, settled } from "../support/pool.js";

test("a second job finds nothing of the first, whose credentials do not open its lab", async () => {
  const [before, lab] = [await engineContents(), await makeLab({ name: "job", nodes: 1 })];
  onTestFinished(() => pool(lab, "destroy", "--yes").finally(lab.remove));
  const kubectl = await ensureProgram("kubectl", testContext(), { kubernetes: KUBERNETES });
  const [first] = (await pool(lab, "up", "--size", "1")).labs;
  const script = '"$0" create configmap mine && cp "$KUBECONFIG" first.yaml';
  expect(expectExit(await lab.labwright(["run", "--json", "--", "sh", "-c", script, kubectl])).json).toMatchObject({
    name: first.name,
    checks: expect.arrayContaining([expect.objectContaining({ id: "ingress.url", status: "pass" })]),
  });

  const [second] = (await settled(lab)).labs;
  for (const [name, value] of Object.entries(lab.env)) vi.stubEnv(name, value);
  await withLab(lab.file, async ({ name, env, urls }) => {
    const get = (...flags) => execa(kubectl, ["get", "configmaps", "-o", "name", ...flags], { env, reject: false });
    expect([name, (await get()).stdout]).toEqual([second.name, "configmap/kube-root-ca.crt"]);
    const old = ["--kubeconfig", join(lab.folder, "first.yaml"), "--server", urls.api, "--insecure-skip-tls-verify"];
    expect((await get(...old)).stderr).toMatch(/logged in|Unauthorized|Forbidden/);
  });

  // While the refill is at work.
  await pool(lab, "destroy", "--yes");
  expect(await settled(lab)).toMatchObject({ size: 0, labs: [] });
  expect(await engineContents()).toEqual(before);
});

/** A lab of one prepared node, a job on it that is killed, and what the home still has of runs. */
async function killedJobs() {
  const [before, lab] = [await engineContents(), await makeLab({ name: "job", nodes: 1, cluster: "none" })];
  onTestFinished(lab.remove);
  const kept = () =>
    readdirSync(lab.home, { recursive: true }).filter((path) =>
      /^(labs|copies|projects|pools\/built)\/|\/stacks\/.*\.json$/.test(path),
    );
  return {
    lab,
    kept,
    async killWhen(condition) {
      const job = lab.spawnLabwright(["run", "--timeout=15s", "--", "sh", "-c", "touch started; sleep 10"]);
      await whileRunning(job, condition);
      job.killGroup();
      await job;
    },
    async expectReaped() {
      const reap = async () => (expectExit(await lab.labwright(["reap", "--yes"])), kept());
      await expect.poll(reap, { timeout: 60_000, interval: 2000 }).toEqual([]);
      expect(await engineContents()).toEqual(before);
    },
  };
}

test("`reap` leaves nothing of a killed job's lab, though its pool has gone", async () => {
  const { lab, killWhen, expectReaped } = await killedJobs();
  await pool(lab, "up", "--size", "1");
  await killWhen(() => existsSync(join(lab.folder, "started")));
  await pool(lab, "destroy", "--yes");
  expect((await settled(lab)).labs).toHaveLength(1);
  await expectReaped();
});

test("`reap` clears the state of a job that was killed before it had a machine", async () => {
  const { lab, kept, killWhen, expectReaped } = await killedJobs();
  await killWhen(() => kept().some((path) => path.includes("/stacks/")));
  expect(expectExit(await lab.labwright(["list", "--json"])).json.labs).toEqual([]);
  await expectReaped();
});
