// The lists of what Kubernetes has dropped, against the programs of the default version.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { difference } from "es-toolkit";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { COMPONENTS, goneFrom, REMOVED_FLAGS } from "../../dist/engine/plan/kubernetes-flags.js";
import { REMOVED_GATES } from "../../dist/engine/plan/removed-gates.js";
import { hostBuilder } from "../../dist/engine/targets/local/images/builder.js";
import { kitArchive } from "../../dist/engine/targets/local/images/layers.js";
import { testContext } from "../support/context.js";
import { KUBERNETES } from "../support/guest-images.js";

const folder = mkdtempSync(join(tmpdir(), "programs-"));
// The last flag is refused as it is parsed, so nothing starts.
const complaintOf = async (program, flag) =>
  (await execa(join(folder, "usr/local/bin", program), [flag, "--no-such-flag"], { reject: false, all: true })).all;

beforeAll(async () => {
  const kit = await kitArchive(KUBERNETES, hostBuilder, testContext());
  await execa`tar -xf ${kit} -C ${folder} kubernetes.tar`;
  await execa({ cwd: folder })`tar -xf kubernetes.tar`;
  expect(readdirSync(join(folder, "usr/local/bin"))).toEqual(expect.arrayContaining([...COMPONENTS]));
});
afterAll(() => rmSync(folder, { recursive: true }));

test.each(COMPONENTS)("%s lacks the flags that are gone, and has those that go later", async (program) => {
  const all = goneFrom(REMOVED_FLAGS[program], "1.99");
  const lacking = [];
  for (const name of all)
    if ((await complaintOf(program, `--${name}=1`)).includes(`unknown flag: --${name}`)) lacking.push(name);
  expect(lacking).toEqual(goneFrom(REMOVED_FLAGS[program], KUBERNETES));
});

test("the API server lacks the gates that are gone", async () => {
  const refused = [];
  const gone = goneFrom(REMOVED_GATES, KUBERNETES);
  for (const name of gone)
    if (
      (await complaintOf("kube-apiserver", `--feature-gates=${name}=true`)).includes(
        `unrecognized feature gate: ${name}`,
      )
    )
      refused.push(name);
  expect(difference(gone, refused)).toEqual([]);
  expect(await complaintOf("kube-apiserver", "--feature-gates=SidecarContainers=true")).not.toContain("unrecognized");
});
