import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { startSite } from "../support/packages/site.js";

const KIT = "/usr/lib/stand-in-packages";
const debs = (version) => `dpkg --install ${KIT}/debs/*_${version}-*`;
const rpms = (version) => `rpm -U --oldpackage ${KIT}/rpms/*-${version}-*`;

const FAMILIES = [
  {
    os: "ubuntu-24.04",
    hosts: [
      { image: "ubuntu-24.04-stock", docker: "26.1.5", mess: "dpkg --purge ufw" },
      { docker: "27.5.1", mess: `${debs("27.5.1")}; apt-mark hold docker-ce; ufw allow 22/tcp; ufw --force enable` },
      { docker: "26.0.2", mess: `${debs("26.0.2")}; ufw default allow incoming; ufw --force enable` },
    ],
    rules: "ufw status | grep labwright",
    upgrade: "apt-get -y upgrade",
  },
  {
    os: "rocky-9",
    hosts: [
      { docker: "", mess: `rpm -e docker-ce docker-ce-cli containerd.io; rpm -i ${KIT}/rpms/system/podman-docker-*` },
      { docker: "27.5.1", mess: `${rpms("27.5.1")}; systemctl mask --now firewalld` },
      { docker: "26.0.2", mess: `${rpms("26.0.2")}; firewall-cmd --set-default-zone=trusted` },
    ],
    rules: "firewall-cmd --zone=public --list-rich-rules | sort",
    upgrade: "dnf -y upgrade",
  },
];

let site, server;
beforeAll(async () => {
  site = await startSite("172.29.40");
  server = await site.startServer();
});
afterAll(() => site?.close());

describe.each(FAMILIES)("three $os hosts with one hostname, three Dockers and a partial firewall", (family) => {
  const { os } = family;
  let guests, lab;
  const onAll = (script) => Promise.all(guests.map((guest) => site.sh(guest, script)));
  const dockerVersions = () => onAll("docker version -f '{{.Server.Version}} {{.Client.Version}}' | sed s/+dfsg1//g");

  async function expectConsistent() {
    expect(await onAll("hostname")).toEqual(guests.map(({ name }) => name));
    expect(await dockerVersions()).toEqual(guests.map(() => "26.1.4 26.1.4"));
    const addresses = guests.map(({ address }) => address).join("\n");
    const lookUp = `for name in ${guests.map(({ name }) => name).join(" ")}; do getent hosts $name | cut -d' ' -f1; done`;
    expect(await onAll(lookUp)).toEqual(guests.map(() => addresses));
    expect(await onAll("sysctl -n net.ipv4.ip_forward net.bridge.bridge-nf-call-iptables")).toEqual(
      guests.map(() => "1\n1"),
    );
    const rules = await onAll(family.rules);
    expect(rules).toEqual(guests.map(() => rules[0]));
    await Promise.all(guests.map((guest) => site.listen(guest, 7000, 7001)));
    const reachable = (port) => Promise.all(guests.map(({ address }) => site.reaches(server.guest, address, port)));
    expect(await Promise.all([reachable(7000), reachable(7001)])).toEqual([
      guests.map(() => true),
      guests.map(() => false),
    ]);
  }

  beforeAll(async () => {
    guests = await Promise.all(
      family.hosts.map(async ({ image = os, mess }, index) => {
        const name = `${os.split("-")[0]}-${index + 1}`;
        const guest = await site.startGuest(image, name, { hostname: "template", files: server.keyOf(os) });
        await site.sh(guest, `${mess}; echo '127.0.1.1 template ${name}' >>/etc/hosts`);
        return guest;
      }),
    );
    const settings = {
      os,
      cluster: "none",
      docker: "26.1",
      mirrors: server.mirrorsOf(os),
      firewall: { open: ["7000/tcp"] },
    };
    lab = await makeLab(site.labFile(guests, settings));
  });
  afterAll(async () => {
    await Promise.all(guests.map(site.net.remove));
    lab?.remove();
  });

  test("end up consistent", async () => {
    expect((await dockerVersions()).map((both) => both.split(" ")[0])).toEqual(
      family.hosts.map(({ docker }) => docker),
    );
    const up = await lab.labwright(["up"]);
    expect(up.exitCode, up.all).toBe(0);
    await expectConsistent();
  });

  test("stay so through a system upgrade and a reboot", async () => {
    await onAll(family.upgrade);
    await Promise.all(guests.map(site.net.reboot));
    await expectConsistent();
  });

  test("are not touched by a second up", async () => {
    await onAll("touch /run/before");
    const up = await lab.labwright(["up", "--json"]);
    expect(up.exitCode, up.all).toBe(0);
    expect(up.json.timings).not.toHaveProperty("baseline");
    expect(await onAll("find /etc /home /usr/bin /usr/sbin -cnewer /run/before")).toEqual(guests.map(() => ""));
  });
});
