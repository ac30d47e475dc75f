// The desktop target up to the first boot, on VMs with no guests.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { planFromArgs } from "../../engine/lab/load.js";
import { open } from "../../engine/targets/desktop/index.js";
import { makeIso } from "../../engine/targets/desktop/machines/iso.js";
import { chainOf } from "../support/desktop/disk-manager.js";
import { devicesOf, readCd } from "../support/desktop/hardware.js";
import { drives, load } from "../support/desktop/vmx.js";
import { installWorkstation } from "../support/desktop/workstation.js";
import { serveFolder } from "../support/file-server.js";
import { drive } from "../support/vcenter/driver.js";
import { failureOf } from "../support/vcenter/fixture.js";

let vmware, mirror, home;

beforeEach(async () => {
  vmware = await installWorkstation();
  home = join(vmware.folder, "home");
  vi.stubEnv("LABWRIGHT_HOME", home);
  vi.stubEnv("LABWRIGHT_CACHE", join(vmware.folder, "cache"));
  publish(readFileSync(await vmware.makeImage("ubuntu.vmdk")));
  mirror = await serveFolder(vmware.folder);
});

afterEach(() => {
  vi.unstubAllEnvs();
  mirror.close();
  vmware.remove();
});

function publish(content) {
  writeFileSync(
    join(vmware.folder, "SHA256SUMS"),
    `${createHash("sha256").update(content).digest("hex")} *ubuntu.vmdk\n`,
  );
}

function labOf({ target, ...args } = {}, identity) {
  const image = { imageUrl: `${mirror.url}/ubuntu.vmdk` };
  const settings = { ...vmware.target, ...image, overcommit: true, bootTimeoutSeconds: 1, ...target };
  return drive(
    open,
    planFromArgs({ name: "demo", cluster: "none", nodes: 2, target: settings, ...args }, "."),
    identity,
  );
}

/** With no guest, every `up` that gets as far as it can ends here. Returns the .vmx files of the running VMs. */
async function powerUp(lab) {
  expect(await failureOf(lab.up())).toMatchObject({ code: "desktop.first-boot", exitCode: 3 });
  return (await vmware.vmrun("list")).slice(1).sort();
}

const commandsRun = (name) => vmware.calls.filter(({ args }) => args.includes(name));
const diskOf = (vmx) => chainOf(join(dirname(vmx), drives(load(vmx)).find(({ isCd }) => !isCd).file));

test("the image is downloaded once, grown into one base, and cloned with a seed for each node", async () => {
  const lab = labOf();
  const running = await powerUp(lab);
  expect(running).toHaveLength(2);
  for (const [index, vmx] of running.entries()) {
    const { name, address } = lab.plan.nodes[index];
    const chain = await diskOf(vmx);
    expect(chain.map(({ bytes }) => bytes / 2 ** 30)).toEqual([30, 30]);
    expect(chain[1].file).toContain(join(home, "vms", "bases"));
    expect(load(vmx)).toMatchObject({ displayname: name, numvcpus: "2", memsize: "3072" });
    const { mac, seed } = await devicesOf(vmx, load(vmx));
    expect(parse(seed["network-config"]).ethernets.eth0).toMatchObject({
      match: { macaddress: mac },
      addresses: [`${address}/24`],
    });
    expect(parse(seed["user-data"]).hostname).toBe(name);
    expect(readFileSync(vmx, "utf8") + JSON.stringify(vmware.calls)).not.toContain("PRIVATE KEY");
  }

  await lab.destroy();
  expect(readdirSync(join(home, "vms")).filter((name) => name.startsWith("demo"))).toEqual([]);
  expect(await vmware.vmrun("list")).toEqual(["Total running VMs: 0"]);
  await powerUp(labOf({ size: { disk: "12GiB" } }));
  expect(mirror.requests).toEqual(["/SHA256SUMS", "/ubuntu.vmdk"]);
});

test("a qcow2 image on this machine is converted too", async () => {
  const [vmx] = await powerUp(
    labOf({ target: { imageUrl: undefined, imageFile: await vmware.makeImage("arm 64.img") } }),
  );
  expect((await diskOf(vmx))[1]).toMatchObject({ bytes: 30 * 2 ** 30, type: "monolithicSparse" });
});

test("a download with another checksum is not used", async () => {
  publish("something else");
  expect((await failureOf(labOf().up())).message).toMatch(/SHA-256|checksum/);
  expect(commandsRun("-r")).toEqual([]);
});

test("an image with no published checksum is not downloaded", async () => {
  rmSync(join(vmware.folder, "SHA256SUMS"));
  expect((await failureOf(labOf().up())).fix).toContain("target.imageSha256");
  expect(mirror.requests).not.toContain("/ubuntu.vmdk");
});

test("all that is wrong is said at once, before any download", async () => {
  vmware.host.version = "16.2.5";
  const args = { size: { cpus: 200, memory: "900GiB" }, network: { firstAddress: "172.29.60.127" } };
  const { problems } = await failureOf(labOf({ ...args, target: { overcommit: false } }).up());
  expect(problems.map(({ path }) => path)).toEqual(["target", "size.cpus", "size.memory", "network"]);
  expect(problems.at(-1).fix).toContain("firstAddress: 172.29.60.3");
  expect([mirror.requests, existsSync(home)]).toEqual([[], false]);
});

test.for([
  [{ os: "rocky-9", target: { imageUrl: undefined } }, "desktop.no-image"],
  [{ target: { imageUrl: undefined, imageFile: "package.json" } }, "desktop.image"],
  [{ target: { vmrunFile: "nowhere" } }, "desktop.no-vmware"],
  [{ target: { dhcpFile: "nowhere" } }, "desktop.no-nat"],
  [{ network: { subnet: "172.29.61.0/24" } }, "desktop.subnet"],
])("%j is refused with %s", async ([args, code]) => {
  expect(await failureOf(labOf(args).verify())).toMatchObject({ code, fix: expect.any(String) });
});

test("a start that 'was canceled' is explained from VMware's log, and the next run carries on", async () => {
  vmware.host.vmmon = false;
  const lab = labOf();
  const { message, fix } = await failureOf(lab.up());
  expect(message).toMatch(
    /could not start demo-\d: The operation was canceled. Its log says: Could not open \/dev\/vmmon/,
  );
  expect(fix).toContain("vmware-modconfig");
  vmware.host.vmmon = true;
  expect(await powerUp(lab)).toHaveLength(2);
  expect(commandsRun("-r")).toHaveLength(1);
});

test("a first boot that is still running is waited for, and one that was cut short gets a new clone", async () => {
  const lab = labOf();
  const [first] = await powerUp(lab);
  const before = await lab.list();
  await vmware.vmrun("stop", first, "hard");
  await powerUp(lab);
  const isSame = (await lab.list()).map(({ instanceId }, index) => instanceId === before[index].instanceId);
  expect(isSame).toEqual([false, true]);
});

test("two labs cannot run on one address, and the second is told where there is room", async () => {
  const [vmx] = await powerUp(labOf());
  const { code, message, fix } = await failureOf(labOf({ name: "other" }).up());
  expect([code, message, fix]).toEqual([
    "desktop.address-taken",
    expect.stringContaining(vmx),
    expect.stringContaining("172.29.60.13"),
  ]);
  expect(await powerUp(labOf({ name: "other", network: { firstAddress: "172.29.60.13" } }))).toHaveLength(4);
});

test("so is that of a lab's VM that is only switched off", async () => {
  const lab = labOf();
  await powerUp(lab);
  for (const node of ["demo-1", "demo-2"]) await lab.run(({ power }) => power.stop(node, lab.context));
  expect((await failureOf(labOf({ name: "other" }).up())).code).toBe("desktop.address-taken");
});

test("a disk cannot grow, and its VM is left alone", async () => {
  const lab = labOf();
  const running = await powerUp(lab);
  expect((await failureOf(labOf({ size: { disk: "40GiB" } }, lab.identity).up())).code).toBe("desktop.disk-size");
  expect(await powerUp(lab)).toEqual(running);
});

test("a guest that cannot be asked to shut down has its power cut, with a warning", async () => {
  const lab = labOf();
  await powerUp(lab);
  vmware.host.tools = false;
  await lab.run(({ power }) => power.stop("demo-1", lab.context));
  expect((await lab.list()).map(({ running }) => running)).toEqual([false, true]);
  expect(lab.warnings()).toContain("demo-1 did not shut down, so its power is cut.");
});

test("libarchive and blkid read our CD images", async () => {
  const files = { empty: "", "meta-data": "é".repeat(1024), "network-config": "x".repeat(2049), "user-data": "#\n" };
  const file = join(vmware.folder, "test.iso");
  writeFileSync(file, makeIso("cidata", files));
  expect(await readCd(file)).toEqual({ label: "cidata", files });
});

test("a node gets its extra disks", async () => {
  const [vmx] = await powerUp(labOf({ nodes: [{ disks: ["2GiB", "3GiB"] }] }));
  const disks = drives(load(vmx)).filter(({ isCd }) => !isCd);
  const chains = await Promise.all(disks.map(({ file }) => chainOf(join(dirname(vmx), file))));
  expect(chains.map(([{ bytes }]) => bytes / 2 ** 30)).toEqual([30, 2, 3]);
});
