// `labwright up` through the stand-ins for VMware, on a real VM with vmxnet3 and pvscsi whose clock is a year off.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";
import { serveTime } from "../support/vm/ntp.js";
import { startDesktopSite, startVsphereSite } from "../support/vm/sites.js";
import { EMULATED } from "../support/vm/emulated.js";
import { WIRE } from "../support/vm/wire.js";

const YEAR = 365 * 86_400;

describe.each([
  { target: "desktop", start: startDesktopSite, off: "ahead", datasource: "NoCloud" },
  { target: "vsphere", start: startVsphereSite, off: "behind", datasource: "VMware" },
])("$target, with a clock that is a year $off and no time server", ({ target, start, off, datasource }) => {
  let site, lab;
  const labwright = async (...args) => expectExit(await lab.labwright(args, EMULATED));
  const sh = async (script) =>
    (await labwright("exec", "--json", "1", "--", "sh", "-ec", script)).json.results[0].stdout.trim();

  /** The card can appear even after the login prompt. */
  const reachable = () =>
    site.vm().until("SSH", async () => !(await lab.labwright(["exec", "1", "--", "true"], EMULATED)).failed, 5);

  /** The node's clock was read between the question and the answer. */
  async function expectClock(ahead = 0) {
    const asked = Date.now() / 1000;
    const time = Number(await sh("date +%s.%N")) - ahead;
    expect(time).toBeGreaterThan(asked - 2);
    expect(time).toBeLessThan(Date.now() / 1000 + 2);
  }

  /** The baseline runs only where `up` finds drift. */
  async function expectNoDrift() {
    expect((await labwright("up")).all).not.toMatch(/Prepare \w+-1/);
  }

  beforeAll(async () => {
    site = await start(off === "ahead" ? YEAR : -YEAR);
    lab = await makeLab(site.args);
  });
  afterAll(async () => {
    await site?.stop();
    lab?.remove();
  });

  test("`up` sets the clock, and installs from a repository whose index is valid for a week", async () => {
    const { all } = await labwright("up");
    expect(all).toMatch(/Prepare \w+-1/);
    // Not always 365: systemd moves a clock up to the day on which it was built.
    expect(all).toMatch(new RegExp(`The clock of \\w+-1 was \\d+ days ${off}, and has been set`));
    expect(all).not.toContain("hardware clock");
    await expectClock();
  });

  test("cloud-init gave the VM its name, its address and its whole disk, without a complaint", async () => {
    const result = JSON.parse(await sh("cat /var/lib/cloud/data/result.json"));
    expect(result).toEqual({ v1: { datasource: expect.stringContaining(datasource), errors: [] } });
    expect(await sh("grep -E 'WARNING|ERROR|DEPRECATED' /var/log/cloud-init.log || true")).toBe("");
    expect(await sh("hostname")).toBe(`${site.args.name}-1`);
    expect(parseInt(await sh("df --output=size -BG / | tail -1"))).toBeGreaterThan(35);
  });

  test.runIf(target === "desktop")("a checkpoint with memory comes back with no boot, and the right time", async () => {
    const state = "cat /proc/sys/kernel/random/boot_id /run/note; systemctl show --property MainPID ssh";
    const before = await sh(`echo saved >/run/note; ${state}`);
    await labwright("checkpoint", "save", "--memory");
    await sh("echo later >/run/note; sleep 10");
    expect((await labwright("reset", "--yes")).all).toMatch(/The clock of \S+ was \d+ s off, and has been set/);
    expect(await sh(state)).toBe(before);
    await expectClock();
  });

  test("after a reboot the clock is right and nothing has drifted", async () => {
    const identity =
      "hostname; cat /etc/machine-id /etc/ssh/ssh_host_ed25519_key.pub; ip -4 -o address show eth0; ip route show default";
    const before = await sh(identity);
    expect(before).toContain(`inet ${WIRE.prefix}.11/24`);
    await sh("systemd-run --on-active=2 --timer-property=AccuracySec=1 systemctl reboot");
    await site.vm().booted(2);
    await reachable();
    expect.soft(await sh("systemctl is-system-running --wait || systemctl --failed")).toBe("running");

    await expectClock();
    expect.soft(await sh(identity)).toBe(before);
    const settings =
      "swapon --noheadings; cat /proc/sys/net/bridge/bridge-nf-call-iptables; ethtool -k eth0 | grep ip-generic";
    expect.soft(await sh(settings)).toMatch(/^1\s+tx-checksum-ip-generic: off$/);
    await expectNoDrift();
  });

  test("a card that comes late has its offloads turned off too", async () => {
    const replug = "modprobe -r vmxnet3 && modprobe vmxnet3 && udevadm settle && echo replugged >/dev/kmsg";
    await sh(`systemd-run --on-active=2 --timer-property=AccuracySec=1 sh -c '${replug}'`);
    await site.vm().until("card", () => site.vm().console().includes("replugged"), 3);
    await reachable();
    const offload = () => sh("ethtool -k eth0 | grep ip-generic");
    await expect.poll(offload, { timeout: 120_000, interval: 2000 }).toBe("tx-checksum-ip-generic: off");
  });

  test("with a time server, the node ends on the server's time, even where this machine disagrees", async () => {
    const serverAhead = 600;
    const server = await serveTime(serverAhead);
    try {
      await sh(`date -s '365 days${off === "ahead" ? "" : " ago"}'`);
      lab.write({ ...site.args, network: { ...site.args.network, ntp: [WIRE.host] } });
      expect((await labwright("up", "--yes")).all).toContain(`was 365 days ${off}`);
      await site.vm().until("time sync", async () => (await sh("timedatectl")).includes("synchronized: yes"), 3);
      await expectNoDrift();
      await expectClock(serverAhead);
    } finally {
      server.close();
    }
  });
});
