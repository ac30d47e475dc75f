// A pool of one real cluster.
import { join } from "node:path";
import { execa } from "execa";
import { withLab } from "labwright/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { ensureProgram } from "../../dist/engine/workstation/programs.js";
import { testContext } from "../support/context.js";
import { KUBERNETES } from "../support/guest-images.js";
import { makeLab } from "../support/lab.js";
import { engineContents, expectExit } from "../support/local-lab.js";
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
