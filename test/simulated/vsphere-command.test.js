import { expect, onTestFinished, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";
import { useVcenter } from "../support/vcenter/fixture.js";
import { PASSWORD } from "../support/vcenter/simulator.js";

test("`labwright up` exits 3 on bad input, with the cause and the fix, and creates nothing", async () => {
  const vcenter = await useVcenter();
  const inventory = await vcenter.inventory();
  const lab = await makeLab();
  onTestFinished(lab.remove);
  async function errorOf(target, password = PASSWORD) {
    lab.write(vcenter.args({ target: { password: { env: "VSPHERE_PASSWORD" }, ...target } }));
    const result = await lab.labwright(["up", "--json"], { env: { VSPHERE_PASSWORD: password } });
    expect(result.all).not.toContain(password);
    expect(await vcenter.state()).toMatchObject({ inventory, logins: 0 });
    return expectExit(result, 3).json.error;
  }

  expect(await errorOf({ thumbprint: "AB".repeat(32) })).toMatchObject({ code: "vsphere.certificate" });
  expect(await errorOf({}, "a-wrong-one")).toMatchObject({
    code: "vsphere.login",
    fix: expect.stringContaining("once"),
  });
  expect((await vcenter.state()).calls.Login).toBe(1);

  await vcenter.control("grant", { privileges: [] });
  expect((await errorOf({ network: "VM Netwrok" })).problems).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ message: expect.stringContaining('Nearest: "VM Network"') }),
      expect.objectContaining({
        message: expect.stringContaining("Folder.Create"),
        fix: expect.stringContaining("--request"),
      }),
    ]),
  );
});
