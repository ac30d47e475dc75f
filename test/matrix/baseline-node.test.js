import { afterAll, beforeAll, expect, test } from "vitest";
import { withHosts } from "../../engine/host/hosts.js";
import { testContext } from "../support/context.js";
import { startSite } from "../support/packages/site.js";

const DEBIAN = { os: "debian-13", cluster: "none" };
const THEIR_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA theirs";
const HARDENED = "DisableForwarding yes\nAllowTcpForwarding no\nAllowUsers root\nUsePAM no\n";

let site, guest;
const sh = (script) => site.sh(guest, script);
const waitedFor = ({ events }) =>
  events.flatMap(({ text }) => (text?.startsWith("waiting for") ? text : [])).join("\n");

beforeAll(async () => {
  site = await startSite("172.29.46");
  guest = await site.startGuest("node", "node", { files: { "/etc/ssh/sshd_config.d/hardened.conf": HARDENED } });
});
afterAll(() => site?.close());

test("a node with another system is refused and left as it was", async () => {
  const failure = await site
    .baseline([guest], { ...DEBIAN, os: "rocky-9" })
    .apply()
    .catch((error) => error);
  expect(failure.fields).toMatchObject({ code: "baseline.wrong-os", fix: expect.stringContaining("`os: debian-13`") });
  expect(await sh("grep -rli labwright /etc/hosts /etc/sudoers.d /etc/ufw || true")).toBe("");
});

test("the lab user gets in through a hardened sshd, once cloud-init has ended, and keeps other keys", async () => {
  await sh(`
    useradd --create-home lab; mkdir /home/lab/.ssh; printf %s '${THEIR_KEY}' >/home/lab/.ssh/authorized_keys
    systemd-run --no-block --unit cloud-final --service-type oneshot sh -c 'sleep 4; echo late >/etc/hostname'`);
  const context = testContext();
  const machines = await site.baseline([guest], DEBIAN).apply(context);
  expect(waitedFor(context)).toContain("cloud-init");
  expect(await sh("cat /etc/hostname")).toBe("node");

  expect(machines[0].login).toMatchObject({ user: "lab", hostKey: guest.machine.login.hostKey });
  await withHosts(machines, async (hosts) => {
    const host = hosts.get("node");
    expect((await host.run(["runuser", "-u", "lab", "--", "docker", "ps"])).exitCode).toBe(0);
    (await host.connect("127.0.0.1", 22)).destroy();
  });
  expect((await sh("cat /home/lab/.ssh/authorized_keys")).split("\n")).toEqual([
    THEIR_KEY,
    expect.stringMatching(/labwright$/),
  ]);
  expect(await sh("sshd -T -C user=root")).toContain("disableforwarding yes");
});

test("Docker is held only once apt has let go of its lock", async () => {
  await sh(`
    apt-mark unhold docker.io
    systemd-run python3 -c 'import fcntl, time; lock = open("/var/lib/dpkg/lock-frontend", "w"); fcntl.lockf(lock, fcntl.LOCK_EX); time.sleep(5)'
    until lslocks | grep -q lock-frontend; do sleep 0.1; done`);
  const context = testContext();
  await site.baseline([guest], DEBIAN).apply(context);
  expect(waitedFor(context)).toMatch(/the package lock \(python3, process \d+\)/);
  expect(await sh("apt-mark showhold")).toContain("docker.io");
});

test("a node that does not answer is drift, not an error", async () => {
  await sh("systemctl stop ssh");
  expect(await site.baseline([guest], DEBIAN).inspect()).toEqual([
    expect.stringMatching(/^node: cannot be inspected: /),
  ]);
});
