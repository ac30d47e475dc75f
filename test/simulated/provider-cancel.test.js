import { expect, test, vi } from "vitest";
import { LabProvider } from "../../components/provider/provider.js";
import { targetOf } from "../../components/provider/targets.js";
import { planFromArgs } from "../../engine/lab/load.js";
import { testContext } from "../support/context.js";
import { useVcenter } from "../support/vcenter/fixture.js";

// A closed terminal ends both the verb's channel and Pulumi. The provider exits when the second cancel returns.
test("a second cancel returns only when the first has logged out of vCenter", async () => {
  const vcenter = await useVcenter();
  const target = await targetOf(planFromArgs(vcenter.args(), ".").target, { lab: "demo", labId: "demo-id" });
  await target.list(testContext());
  expect(await vcenter.state()).toMatchObject({ logins: 1 });
  const close = vi.spyOn(target, "close");

  const provider = new LabProvider("0.0.0", {}, () => {});
  void provider.cancel();
  await provider.cancel();
  expect(close).toHaveResolvedTimes(1);
  expect(await vcenter.state()).toMatchObject({ logins: 0 });
});
