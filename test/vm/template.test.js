// `template check --boot` on real VMs, whose disks were made by a recipe from a minimal Debian.
import { expect, onTestFinished, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";
import { EMULATED } from "../support/vm/emulated.js";
import { recipes } from "../support/vm/images.js";
import { startVsphereSite } from "../support/vm/sites.js";

async function check(image) {
  const site = await startVsphereSite(0, image);
  onTestFinished(site.stop);
  const lab = await makeLab(site.args);
  onTestFinished(lab.remove);
  return lab.labwright(["template", "check", "--boot", "--json"], EMULATED);
}

test("the documented recipe gives a clone its gateway, name servers, disk and packages", async () => {
  const ids = ["address", "gateway", "name-servers", "clock", "disk", "packages"];
  expect(expectExit(await check(recipes.documented)).json.trial).toEqual(ids.map((id) => ({ id })));
});

test("a template that keeps ifupdown fails, with the cause", async () => {
  expect(expectExit(await check(recipes.withIfupdown), 3).json.error).toMatchObject({
    message: expect.stringMatching(/default route is missing.* It asks 192\.0\.2\.53/),
    fix: expect.stringContaining("replaces ifupdown"),
  });
});
