// One lab on hosts that someone else set up, from the first `up` to a second life. Each test follows the one before.
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { imageOf, localRkeSettings, startNetwork } from "../support/guests.js";
import { makeLab } from "../support/lab.js";
import { expectExit, whileRunning } from "../support/local-lab.js";
import { addAccount, bastionSettings, onGuest } from "../support/ssh/accounts.js";
import { makeKeyFile } from "../support/ssh/workstation.js";

const PASSPHRASE = "it's a $ecret phrase";
const NODES = [
  { name: "a", address: "172.29.43.11", internalAddress: "172.29.44.11" },
  { name: "b", address: "172.29.43.12", internalAddress: "172.29.44.12", port: 2200 },
  { name: "c", address: "172.29.43.13", internalAddress: "172.29.44.13" },
];
const GATE_GROUPS = ["api", "dns", "etcd", "ingress", "network", "nodes", "workload"];

// All that a cluster adds to a host, and the user's own things of the same kinds.
const INVENTORY = `
  docker ps --all --format 'container {{.Names}} {{.State}}'
  docker volume ls --format 'volume {{.Name}}'
  ctr -n k8s.io containers list --quiet
  ps -eo comm= | grep -E '^(kube|etcd|pause|coredns|traefik|flanneld)' || true
  ip -o link | awk -F'[:@ ]+' '{ print "interface", $2 }'
  { iptables-save; ip6tables-save; } | grep -oE '(KUBE|CNI|FLANNEL|USERS)[A-Z-]*' | sort -u
  grep -E 'kubelet/|cni|k8s|cri' /proc/mounts || true
  find /etc/kubernetes /etc/cni /opt/cni /run/flannel /var/lib/cni /var/lib/etcd /var/lib/kubelet /var/lib/rancher \\
    /var/lib/labwright/rke-state.json /var/log/containers /var/log/kube-audit /var/log/pods /srv -type f 2>/dev/null || true`;

let net, guests, lab;
const labwright = (args, passphrase = PASSPHRASE) => lab.labwright(args, { env: { LAB_PASSPHRASE: passphrase } });
const onAll = (script, ...args) => Promise.all(guests.map((guest) => onGuest(net, guest, script, ...args)));

async function startHost({ name, address, internalAddress, port }, publicKey) {
  const secondAddress = `[Service]\nExecStartPre=/usr/sbin/ip address replace ${internalAddress}/24 dev eth0\n`;
  const files = {
    "/etc/systemd/system/ssh.service.d/second-address.conf": secondAddress,
    "/etc/ssh/sshd_config.d/site.conf": `Port ${port ?? 22}\nPermitRootLogin no\n`,
  };
  const guest = await net.startGuest({ image: imageOf("rocky-9"), name, hostname: "localhost", address, files });
  await addAccount(net, guest, { user: "admin", publicKey });
  if (port) await onGuest(net, guest, 'firewall-cmd --permanent --add-port="$1/tcp"; firewall-cmd --reload', `${port}`);
  return guest;
}

function expectHealthy(result) {
  const { checks } = expectExit(result).json;
  // Two gates dial from the workstation, which has no way past the bastion.
  const others = checks.filter(({ status }) => status !== "pass").map(({ id, status }) => `${id} ${status}`);
  expect(others).toEqual(["api.endpoint skipped", "ingress.url skipped"]);
  expect([...new Set(checks.map(({ id }) => id.split(".")[0]))].sort()).toEqual(GATE_GROUPS);
}

async function expectFirewalldOn() {
  expect(await onAll("firewall-cmd --state; ! command -v ufw")).toEqual(["running", "running", "running"]);
  const [a, b] = guests;
  const reaches = async (port) =>
    (await net.exec(a, ["timeout", "5", "bash", "-c", `</dev/tcp/${NODES[1].internalAddress}/${port}`])).exitCode === 0;
  await onGuest(net, b, "busybox httpd -p 8099; curl -s -o /dev/null http://$1:8099", NODES[1].internalAddress);
  expect([await reaches(2380), await reaches(8099)]).toEqual([true, false]);
}

async function expectOnlyUsersOwn() {
  const usersOwn = [
    "container users-own running",
    ...["lo", "docker0", "eth0", "users-own"].map((name) => `interface ${name}`),
    "USERS-OWN",
    "/srv/users-own",
  ];
  for (const after of await onAll(INVENTORY)) expect(after.split("\n").sort()).toEqual(usersOwn.sort());
}

beforeAll(async () => {
  net = await startNetwork({ subnet: "172.29.43.0/24", gateway: "172.29.43.1" });
  lab = await makeLab();
  const key = makeKeyFile({ passphrase: PASSPHRASE, folder: lab.folder });
  guests = await Promise.all(NODES.map((node) => startHost(node, key.publicKey)));
  lab.write({
    name: "metal",
    target: {
      kind: "existing",
      user: "admin",
      keyFile: key.file,
      passphrase: { env: "LAB_PASSPHRASE" },
      bastion: bastionSettings(net, lab.folder),
    },
    os: "rocky-9",
    nodes: NODES,
    ...localRkeSettings(net),
  });
});

afterAll(async () => {
  await net?.close();
  lab?.remove();
});

test("a wrong passphrase stops `up` before it changes a host", async () => {
  const { error } = expectExit(await labwright(["up", "--json"], "another phrase"), 3).json;
  expect(error.message).toContain("the passphrase is wrong");
  expect(await onAll("hostname")).toEqual(["localhost", "localhost", "localhost"]);
});

test("every gate passes with firewalld on", async () => {
  expectHealthy(await labwright(["up", "--json"]));
  await expectFirewalldOn();
  const nodes = ["kubectl", "--", "get", "nodes", "-o", 'jsonpath={..addresses[?(@.type=="InternalIP")].address}'];
  expect(expectExit(await labwright(nodes)).stdout).toBe(NODES.map((node) => node.internalAddress).join(" "));
});

test("the doctor finds a port that firewalld rejects", async () => {
  const rule = 'rule priority="-10" port port="10250" protocol="tcp" reject';
  await onGuest(net, guests[2], 'firewall-cmd --add-rich-rule "$1"', rule);
  const { causes } = expectExit(await labwright(["doctor", "--json"]), 6).json;
  await onGuest(net, guests[2], 'firewall-cmd --remove-rich-rule "$1"', rule);
  expect(causes).toMatchObject([
    { id: "network.port-blocked", nodes: ["c"], summary: expect.stringContaining("10250") },
  ]);
});

test("every gate passes again after all hosts reboot, with nothing repaired", async () => {
  await onAll("touch /run/before-reboot");
  await Promise.all(guests.map((guest) => net.reboot(guest)));
  await onAll("test ! -e /run/before-reboot");
  expectHealthy(await labwright(["check", "--json", "--timeout", "420"]));
  await expectFirewalldOn();
});

test("`destroy` takes the cluster off, and nothing else", async () => {
  const image = localRkeSettings(net).gates.image;
  await onAll(
    `docker run --detach --name users-own --network none "$1" sleep 3600
    # As rke starts it where snapshots are on: with no label.
    docker run --detach --name etcd-rolling-snapshots --restart always --network none "$1" sleep 3600
    iptables --new-chain USERS-OWN
    ip link add users-own type bridge
    echo notes >/srv/users-own
    # A volume as kubelet mounts it, but not under pods/, where kubelet would clear it as an orphan.
    mkdir -p "/var/lib/kubelet/plugins/it's mounted"
    mount --bind /srv "/var/lib/kubelet/plugins/it's mounted"`,
    image,
  );
  for (const before of await onAll(INVENTORY)) expect(before).toMatch(/container kubelet[^]*flannel\.1[^]*KUBE-/);

  expectExit(await labwright(["destroy", "--yes"]));
  await expectOnlyUsersOwn();
  expect(await onAll("firewall-cmd --state")).toEqual(["running", "running", "running"]);
});

test("`destroy` also clears what a killed install left", async () => {
  const up = lab.spawnLabwright(["up"], { env: { LAB_PASSPHRASE: PASSPHRASE } });
  const hasEtcd = async () => (await net.exec(guests[0], ["test", "-d", "/var/lib/etcd/member"])).exitCode === 0;
  await whileRunning(up, () => sleep(1000).then(hasEtcd));
  up.killGroup();
  await up;
  expectExit(await labwright(["destroy", "--yes"]));
  await expectOnlyUsersOwn();
});

test("the hosts then take a new cluster", async () => {
  expectHealthy(await labwright(["up", "--json"]));
});
