import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startSite } from "../support/packages/site.js";

const SSH_PORT = 2222;
// Calico's table has every kind of rule, IP-in-IP included.
const CALICO = { docker: "26.1", cluster: { kind: "rke", settings: { network: { plugin: "calico" } } } };

const FIREWALLS = [
  {
    name: "ufw",
    os: "ubuntu-24.04",
    prefix: "172.29.41",
    // Off, and with a rule that would shut us out once it is on.
    atFirst: `ufw deny ${SSH_PORT}/tcp`,
    usersRule: "ufw allow 7001/tcp",
    faults: [
      ["a deleted rule", "ufw delete allow 6443/tcp", /ufw does not allow 6443\/tcp from anywhere/],
      ["a rule in front of ours", "ufw insert 1 deny to any port 6443", /user\.rules differs/],
      ["a disabled firewall", "ufw disable", /ufw is off/],
      ["a flushed chain", "iptables -P INPUT ACCEPT; iptables -F INPUT", /ufw is off/],
    ],
  },
  {
    name: "firewalld",
    os: "rocky-9",
    prefix: "172.29.42",
    // Off, and with the network card outside the default zone.
    atFirst: "systemctl disable --now firewalld; firewall-offline-cmd --zone=dmz --add-interface=eth0",
    usersRule: "for scope in '' --permanent; do firewall-cmd $scope --zone=dmz --add-port=7001/tcp; done",
    faults: [
      [
        "a deleted rule",
        `firewall-cmd --zone=dmz --remove-rich-rule='rule port port="6443" protocol="tcp" accept'`,
        /zone dmz does not allow 6443\/tcp from anywhere/,
      ],
      ["a disabled firewall", "systemctl stop firewalld", /firewalld is off/],
      [
        "a card in the trusted zone",
        "firewall-cmd --zone=trusted --change-interface=eth0",
        /lets everything in on eth0/,
      ],
      [
        "a zone that accepts everything",
        "firewall-cmd --permanent --zone=public --set-target=ACCEPT; firewall-cmd --reload",
        /through the zone public/,
      ],
    ],
  },
];

describe.each(FIREWALLS)("$name", ({ os, prefix, atFirst, usersRule, faults }) => {
  let site, node, peer, stranger, baseline;
  const open = (from, ports) => Promise.all(ports.map((port) => site.reaches(from, node.address, port)));

  beforeAll(async () => {
    site = await startSite(prefix);
    const sshd = { "/etc/ssh/sshd_config.d/port.conf": `Port ${SSH_PORT}\n` };
    [node, peer, stranger] = await Promise.all([
      site.startGuest(os, "node", { files: sshd }),
      site.startGuest(os, "peer"),
      site.startGuest("node", "stranger"),
    ]);
    node.machine.login.port = SSH_PORT;
    await site.sh(node, atFirst);
    await site.listen(node, 2380, 6443, 7000, 7001, 7002, 31000);
    baseline = site.baseline([node, peer], { os, ...CALICO, firewall: { open: ["7000/tcp"] } });
    await baseline.apply();
  });
  afterAll(() => site?.close());

  test("opens each port of the table to whom it names, and no other port", async () => {
    const ports = [2380, 6443, 7000, 31000, 7002];
    expect(await Promise.all([open(peer, ports), open(stranger, ports)])).toEqual([
      [true, true, true, true, false],
      [false, true, true, true, false],
    ]);
    expect(await baseline.inspect()).toEqual([]);
  });

  test("forwards the traffic of pods, and of nothing else", async () => {
    const behindNode = (name, net) => `
      ip netns add ${name}; ip link add ${name} type veth peer name eth0 netns ${name}
      ip address add ${net}.1/24 dev ${name}; ip link set ${name} up
      ip -n ${name} address add ${net}.2/24 dev eth0; ip -n ${name} link set eth0 up; ip -n ${name} route add default via ${net}.1`;
    await site.sh(node, behindNode("pod", "10.42.7") + behindNode("other", "10.99.7"));
    await site.sh(stranger, `ip route add 10.0.0.0/8 via ${node.address}`);
    const fetchFrom = async (name, url) =>
      (await site.attempt(node, `ip netns exec ${name} curl -s --http0.9 --max-time 1.5 ${url}`)).stdout;
    const [pod, other, podToNode] = await Promise.all([
      fetchFrom("pod", `telnet://${stranger.address}:22`),
      fetchFrom("other", `telnet://${stranger.address}:22`),
      fetchFrom("pod", `http://${node.address}:7002/`),
    ]);
    expect({ pod, other, podToNode }).toEqual({ pod: expect.stringMatching(/^SSH-/), other: "", podToNode: "here\n" });
  });

  test("removes a rule that the plan has lost, and keeps the user's rules and a departed peer", async () => {
    await site.sh(node, `${usersRule}; iptables -N KUBE-TEST; iptables -A FORWARD -j KUBE-TEST`);
    baseline = site.baseline([node], { os, ...CALICO });
    expect(await baseline.inspect()).not.toEqual([]);
    await baseline.apply();
    expect(await open(peer, [7000, 7001, 2380])).toEqual([false, true, true]);
  });

  test("shuts the departed peer out once the cluster has let it go", async () => {
    await baseline.shutOutDeparted();
    expect(await open(peer, [7001, 2380])).toEqual([true, false]);
    expect(await baseline.inspect()).toEqual([]);
  });

  test.each(faults)("sees and repairs %s", async (_, fault, drift) => {
    await site.sh(node, fault);
    expect((await baseline.inspect()).join("\n")).toMatch(drift);
    await baseline.apply();
    expect(await open(stranger, [6443, 7002])).toEqual([true, false]);
  });

  test("has left Docker's and Kubernetes' chains alone", async () => {
    const forward = await site.sh(node, "iptables -S FORWARD");
    expect(forward).toContain("-j KUBE-TEST");
    expect(forward).toContain("-j DOCKER-USER");
  });
});
