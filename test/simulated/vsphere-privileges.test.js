// The simulator grants each privilege on one object, as vCenter does.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importTemplate } from "../../engine/targets/vsphere/templates/import.js";
import { testContext } from "../support/context.js";
import { failureOf, useVcenter } from "../support/vcenter/fixture.js";
import { makeOva } from "../support/vcenter/ova.js";
import { grantsOnPage } from "../support/vcenter/request-page.js";
import { scratchFolder } from "../unit/spec/labs.js";

const OKD = { cluster: "okd", target: { template: undefined, overcommit: true } };
const importing = ({ plan }) =>
  importTemplate(
    { settings: plan.target, source: { location: makeOva(scratchFolder()).file }, diskGiB: 40 },
    testContext(),
  );

async function setUp(changes, further, keep = () => true) {
  const vcenter = await useVcenter();
  await vcenter.control("addFolder", { path: "/DC0/vm/labs" });
  await vcenter.control("addFolder", { path: "/DC0/vm/images" });
  const lab = vcenter.lab(changes);
  const grants = grantsOnPage(lab.plan, further).filter(keep);
  await vcenter.control("grant", { grants });
  return { vcenter, lab, grants };
}

function isoFile() {
  const file = join(scratchFolder(), "agent.iso");
  writeFileSync(file, "an ISO");
  return file;
}

test.for(["ubuntu", "images/ubuntu"])(
  "the page's privileges carry the import of %s and a lab's life, and each is used",
  async (template) => {
    const changes = { cluster: "rke", target: { template, clone: "full" } };
    // No privilege can be granted on a template that does not exist yet.
    const { vcenter, lab, grants } = await setUp(
      changes,
      /checkpoints|etcd|import|vApp/,
      ({ path }) => !path.endsWith("ubuntu"),
    );
    await importing(lab);
    await lab.up();
    await vcenter.control("unplug", await vcenter.vm("demo-1"));
    await lab.up();
    const nodes = [{ disks: ["5GiB"] }, {}, {}];
    const larger = vcenter.lab({ ...changes, nodes, size: { cpus: 4, memory: "3.7GiB", disk: "50GiB" } }, lab.identity);
    await larger.up();
    await larger.run(async ({ power, checkpoints }) => {
      await checkpoints.suspend("demo-2", lab.context);
      await power.stop("demo-1", lab.context);
      await checkpoints.verify(["demo-1"], lab.context);
      await checkpoints.save("one", ["demo-1"], lab.context);
      await checkpoints.revert("one", ["demo-1"], lab.context);
      await checkpoints.remove("one", lab.context);
    });
    await larger.destroy();

    expect([...lab.warnings(), ...larger.warnings()]).toEqual([]);
    expect((await vcenter.state()).used).toEqual([...new Set(grants.flatMap(({ privileges }) => privileges))].sort());
  },
);

test("they carry a lab that boots an ISO", async () => {
  const { vcenter, lab } = await setUp(OKD);
  await lab.verify();
  await lab.putIso(isoFile());
  await lab.up();
  await lab.removeIso();
  await lab.destroy();
  expect((await vcenter.state()).files).toEqual([]);
});

test("without the right on the datacenter, the check names it, and an upload is tried once", async () => {
  const { vcenter, lab } = await setUp(OKD, undefined, ({ path }) => path !== "/DC0");
  expect(await failureOf(lab.verify())).toMatchObject({
    exitCode: 3,
    message: expect.stringContaining('Datastore.FileManagement on the datacenter "DC0"'),
  });
  expect(await failureOf(lab.putIso(isoFile()))).toMatchObject({
    code: "vsphere.privileges",
    fix: expect.stringContaining("datacenter"),
  });
  expect((await vcenter.state()).calls.upload).toBe(1);
});

test("an import names what it lacks on the pool before it begins", async () => {
  const { vcenter, lab, grants } = await setUp(
    { target: { template: "ubuntu" } },
    /import/,
    ({ path }) => !path.endsWith("ubuntu"),
  );
  const onPool = grants.findLast(({ path }) => path.includes("/host/"));
  onPool.privileges = ["VApp.Import"];
  await vcenter.control("grant", { grants });
  expect((await failureOf(importing(lab))).message).toMatch(/AddNewDisk.* on the cluster or resource pool/);
  expect((await vcenter.state()).calls.ImportVApp).toBeUndefined();
});
