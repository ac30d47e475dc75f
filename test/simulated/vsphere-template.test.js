import { once } from "node:events";
import { createReadStream, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

import { importTemplate } from "../../engine/targets/vsphere/templates/import.js";
import { testContext } from "../support/context.js";
import { makeLab } from "../support/lab.js";
import { failureOf, useVcenter } from "../support/vcenter/fixture.js";
import { makeOva } from "../support/vcenter/ova.js";
import { PASSWORD } from "../support/vcenter/simulator.js";

const NAME = "Ubuntu & Söhne 24.04";

async function setUp(target) {
  const vcenter = await useVcenter();
  const changes = { target: { template: NAME, ...target } };
  const user = await makeLab(vcenter.args({ target: { ...changes.target, password: { env: "VSPHERE_PASSWORD" } } }));
  onTestFinished(user.remove);
  const env = { VSPHERE_PASSWORD: PASSWORD, LABWRIGHT_CACHE: join(user.home, "cache") };
  const lab = vcenter.lab(changes);
  return {
    vcenter,
    lab,
    folder: user.folder,
    ova: makeOva(user.folder),
    template: (...args) => user.labwright(["template", ...args, "--json"], { env }),
    importFile: (location, sha256) =>
      importTemplate({ settings: lab.plan.target, source: { location, sha256 }, diskGiB: 40 }, testContext()),
  };
}

async function serve(file) {
  const server = createServer((_request, response) => createReadStream(file).pipe(response)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close());
  return `http://127.0.0.1:${server.address().port}/image.ova`;
}

test("a file becomes a snapshotted template from which a lab is cloned", async () => {
  const { vcenter, lab, ova, template } = await setUp();

  const result = await template("import", ova.file);
  expect(result.json).toEqual({ ok: true, template: NAME, imported: true });
  const traits = {
    template: true,
    snapshot: true,
    vApp: false,
    diskGiB: 40,
    version: "vmx-15",
    path: `/DC0/vm/labs/${NAME}`,
  };
  expect(await vcenter.vm(NAME)).toMatchObject(traits);
  expect((await template("import", ova.file)).json).toMatchObject({ ok: true, imported: false });
  expect(await vcenter.state()).toMatchObject({ uploads: [ova.diskSha256], logins: 0 });

  const before = await vcenter.inventory();
  await lab.up();
  expect(await vcenter.vm("demo-1")).toMatchObject({ linked: true });
  expect(lab.warnings()).toEqual([]);
  await lab.destroy();
  expect(await vcenter.inventory()).toEqual(before);
});

test("a URL is downloaded and verified, and a wrong or missing checksum creates nothing", async () => {
  const { vcenter, ova, template } = await setUp({ network: "DC0_DVPG0" });
  const [url, before] = [await serve(ova.file), await vcenter.inventory()];
  expect(await template("import", url)).toMatchObject({ exitCode: 2, json: { error: { code: "template.checksum" } } });
  const wrong = await template("import", url, "--sha256", "0".repeat(64));
  expect(wrong).toMatchObject({ exitCode: 3, json: { error: { code: "download.checksum" } } });
  expect(await vcenter.state()).toMatchObject({ inventory: before, logins: 0 });

  expect(await template("import", url, "--sha256", ova.sha256, "--disk", "64")).toMatchObject({ exitCode: 0 });
  expect(await vcenter.vm(NAME)).toMatchObject({ template: true, diskGiB: 64, adapters: [{ network: "DC0_DVPG0" }] });
  expect((await vcenter.state()).uploads).toEqual([ova.diskSha256]);
});

test("hosts that cannot be reached are named before the download", async () => {
  const { vcenter, ova, importFile } = await setUp();
  await vcenter.control("closeHosts");
  expect(await failureOf(importFile("http://127.0.0.1:1/image.ova", ova.sha256))).toMatchObject({
    code: "vsphere.host-unreachable",
    exitCode: 3,
  });
});

test("a host that vCenter has no thumbprint of is trusted by its certificate", async () => {
  const { vcenter, ova, importFile } = await setUp();
  await vcenter.control("noThumbprints");
  await importFile(ova.file);
  expect((await vcenter.state()).uploads).toEqual([ova.diskSha256]);
});

test("a file that is damaged, unverifiable or no OVA creates nothing", async () => {
  const { vcenter, folder, ova, importFile } = await setUp();
  const before = await vcenter.inventory();
  const [cut, text] = [join(folder, "cut.ova"), join(folder, "text.ova")];
  writeFileSync(cut, readFileSync(ova.file).subarray(0, 2 ** 20));
  writeFileSync(text, "<html>Not found</html>\n".repeat(100));
  const cases = [
    [[ova.file, "f".repeat(64)], "template.checksum"],
    [[ova.file, "abc"], "template.checksum"],
    [[makeOva(folder, { manifest: "none" }).file], "template.checksum"],
    [[makeOva(folder, { manifest: "wrong" }).file], "template.ova"],
    [[cut], "template.ova"],
    [[text], "template.ova"],
    [[join(folder, "absent.ova")], "template.source"],
  ];
  for (const [args, code] of cases)
    expect(await failureOf(importFile(...args)), args[0]).toMatchObject({ code, exitCode: 2 });
  expect(await vcenter.state()).toMatchObject({ inventory: before, logins: 0 });
});

test("a refused upload leaves no VM, and the next import replaces one that was left unfinished", async () => {
  const { vcenter, ova, importFile } = await setUp();
  await vcenter.control("inject", { method: "upload", kind: "refuse" });
  expect(await failureOf(importFile(ova.file))).toMatchObject({ code: "vsphere.import", exitCode: 3 });
  expect(await vcenter.vms(NAME)).toEqual([]);

  await vcenter.control("inject", { method: "CreateSnapshot_Task", kind: "unavailable" });
  await failureOf(importFile(ova.file));
  expect(await vcenter.vm(NAME)).toMatchObject({ template: false });
  expect(await importFile(ova.file)).toBe(true);
  expect(await vcenter.vm(NAME)).toMatchObject({ template: true, snapshot: true });
});

test("an import never replaces a template from another image, or somebody's VM", async () => {
  const { vcenter, folder, ova, importFile } = await setUp();
  await vcenter.addTemplate(`/DC0/vm/${NAME}`, { plain: true });
  expect(await failureOf(importFile(ova.file))).toMatchObject({ code: "vsphere.name-taken" });
  await vcenter.control("destroy", await vcenter.vm(NAME));

  await importFile(ova.file);
  const imported = await vcenter.vm(NAME);
  expect((await failureOf(importFile(makeOva(folder).file))).message).toContain("another image");
  expect(await vcenter.vm(NAME)).toEqual(imported);
});

test("check reports on a template, names a trial clone that cloud-init does not set up, and leaves nothing", async () => {
  const { vcenter, template } = await setUp({ bootTimeoutSeconds: 2 });
  expect(await template("check")).toMatchObject({ exitCode: 3, json: { error: { code: "vsphere.not-found" } } });
  await vcenter.addTemplate(`/DC0/vm/${NAME}`);
  const before = await vcenter.inventory();
  expect((await template("check")).json).toMatchObject({ ok: true, booted: false, diskGiB: 40, snapshot: true });

  vcenter.guests = {};
  expect(await template("check", "--boot")).toMatchObject({
    exitCode: 3,
    json: { error: { code: "vsphere.first-boot" } },
  });
  expect(await vcenter.state()).toMatchObject({ inventory: before, logins: 0, calls: { CloneVM_Task: 1 } });
});
