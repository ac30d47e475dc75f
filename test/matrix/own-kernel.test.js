import { afterAll, beforeAll, expect, test } from "vitest";
import { startSite } from "../support/packages/site.js";

// A container that denies being one, so that the baseline takes a VM's path. It still cannot change this machine:
// guests may not set the clock, load a module or touch swap.
const AS_A_VM = {
  "/usr/local/bin/systemd-detect-virt": { content: "#!/bin/sh\nexit 1\n", mode: 0o755 },
  "/usr/local/bin/swapoff": { content: "#!/bin/sh\numount /proc/swaps\n", mode: 0o755 },
  "/etc/fstab": "/swap.img none swap sw,noauto 0 0\n",
  // Follows the servers without steering the clock.
  "/etc/systemd/system/chronyd.service": {
    content:
      "[Service]\nExecStart=/usr/sbin/chronyd -n -x -f /etc/chrony.conf\n[Install]\nWantedBy=multi-user.target\n",
  },
  "/etc/chrony.conf": "makestep 1 3\n",
  "/etc/systemd/system/nm-cloud-setup.timer": "[Timer]\nOnActiveSec=1h\n[Install]\nWantedBy=timers.target\n",
  // The veth card takes the name of VMware's driver at every boot. Its offloads, and ethtool, are real.
  "/etc/systemd/system/pose-as-vmxnet3.service": `[Unit]
Before=network-online.target
[Service]
Type=oneshot
ExecStart=sh -ec 'cp -a /sys/class/net /run/cards; mount -t tmpfs tmpfs /sys/class/net; cd /sys/class/net; cp -a /run/cards/. .; rm eth0; mkdir -p eth0/device; ln -s ../drivers/vmxnet3 eth0/device/driver'
[Install]
WantedBy=multi-user.target
`,
};

// Like kmod's, a dry run prints only what is not loaded yet.
const MODPROBE = `#!/bin/sh
for name; do :; done
mkdir -p /run/modules
[ ! -e /run/modules/$name ] || exit 0
if [ "$1" = --dry-run ]; then echo "insmod $name.ko"; else touch /run/modules/$name; fi
`;
const INSTALL_TOOLS = "cd /usr/lib/stand-in-packages/rpms/system && rpm -i chrony-* ethtool-*";

let site, guest, baseline;
const sh = (script) => site.sh(guest, script);
const offload = () => sh("ethtool -k eth0 | grep tx-checksum-ip-generic");

beforeAll(async () => {
  site = await startSite("172.29.45");
  guest = await site.startGuest("rocky-9", "vm", { files: AS_A_VM });
  await sh(`
    ${INSTALL_TOOLS}
    systemctl enable nm-cloud-setup.timer; systemctl enable --now pose-as-vmxnet3
    printf 'Filename Type\\n/swap.img file\\n' >/run/swaps; mount --bind /run/swaps /proc/swaps`);
  baseline = site.baseline([guest], {
    os: "rocky-9",
    cluster: "none",
    docker: "none",
    network: { ntp: ["172.29.45.1"] },
  });
});
afterAll(() => site?.close());

test("a VM's swap, time, modules, NetworkManager and vmxnet3 card are set up, and stay so after a reboot", async () => {
  expect(await baseline.inspect()).toEqual(
    expect.arrayContaining(["vm: swap is on", "vm: chronyd is not running", "vm: vmxnet3 offloads checksums"]),
  );
  await baseline.apply();
  await site.net.reboot(guest);

  expect(await offload()).toBe("tx-checksum-ip-generic: off");
  expect(await sh("chronyc -n sources")).toContain("172.29.45.1");
  expect(await sh("findmnt --fstab --noheadings --types swap || true")).toBe("");
  expect(await sh("NetworkManager --print-config")).toMatch(/^unmanaged-devices=.*interface-name:cali\*.*flannel/m);
  expect(await sh("systemctl is-enabled nm-cloud-setup.timer || true")).toBe("disabled");
  expect(await sh("systemd-analyze cat-config modules-load.d")).toMatch(/^br_netfilter$/m);

  // The guests' systemd-sysctl is masked. This is its work, for the settings that stay inside the guest.
  await sh("echo 0 >/proc/sys/net/ipv4/ip_forward");
  await sh("/usr/lib/systemd/systemd-sysctl --prefix=net.ipv4.ip_forward --prefix=net.bridge");
  expect(await baseline.inspect()).toEqual([]);
});

test("the VM of Rancher's container loads the legacy iptables modules, now and at each boot", async () => {
  const files = { ...AS_A_VM, "/usr/local/sbin/modprobe": { content: MODPROBE, mode: 0o755 } };
  const manager = await site.startGuest("rocky-9", "manager", { files });
  await site.sh(manager, INSTALL_TOOLS);
  const settings = { os: "rocky-9", cluster: "none", network: { ntp: ["172.29.45.1"] } };
  const own = site.baseline([manager], { ...settings, rancher: { install: "docker" } });
  await own.apply();

  const modules = ["iptable_filter", "iptable_mangle", "iptable_nat"];
  expect((await site.sh(manager, "cd /run/modules && ls iptable_*")).split("\n")).toEqual(modules);
  const atBoot = await site.sh(manager, "systemd-analyze cat-config modules-load.d");
  expect(atBoot.split("\n")).toEqual(expect.arrayContaining(modules));
  expect(await own.inspect()).toEqual([]);
});
