import { expect, test } from "vitest";
import { CAUSES, judge, asPreflight, failGate, recording } from "./recording.js";

const NODE = "ill-2";

const says = (answers) => (evidence) => Object.assign(evidence.nodes[NODE].said, answers);
const saysInstead = (question, from, to) => (evidence) =>
  says({ [question]: evidence.nodes[NODE].said[question].replace(from, to) })(evidence);
const has = (facts) => (evidence) => Object.assign(evidence.nodes[NODE], facts);
const all =
  (...edits) =>
  (evidence) =>
    edits.forEach((edit) => edit(evidence));
const registrySays = (status, message, mustExist = true) =>
  all(asPreflight, has({ registry: { image: "mirror.test/rancher/hyperkube:v1", status, message, mustExist } }));
const clocksAhead = (ahead) => (evidence) =>
  Object.values(evidence.nodes).forEach(({ clock }) => (clock.ahead = ahead));
const proxyOf = (service, direct) =>
  says({ proxies: `${service} HTTPS_PROXY=http://proxy.test:3128\n${service} NO_PROXY=${direct}` });
const endingIn = (days) => (evidence) =>
  (evidence.nodes[NODE].certificates.others[0].notAfter = new Date(
    Date.parse(evidence.takenAt) + days * 86_400_000,
  ).toISOString());
const offloading = says({ offload: "ens192 tx-udp_tnl-segmentation: on" });
const swapping = says({ swap: "/swap.img file 2097148 0 -2" });
const onLoopback = says({ resolvers: "/etc/resolv.conf:nameserver 127.0.0.1" });
const leased = saysInstead("addresses", "scope global eth0", "scope global dynamic eth0");
const onOkd3 = (edit) => (evidence) => {
  evidence.lab.distro = "okd3";
  evidence.cluster.nodes[0].labels["node-role.kubernetes.io/infra"] = "true";
  const sound = { selinux: "Enforcing", networkManager: "GENERAL.STATE:100 (connected)", wildcards: "", ansible: "" };
  for (const { said } of Object.values(evidence.nodes)) Object.assign(said, sound);
  edit(evidence);
};

const onRke2 = (edit) => (evidence) => {
  evidence.lab.distro = "rke2";
  edit(evidence);
};
const joining = (message) => onRke2(says({ joining: `time="2026-01-01T00:00:00Z" level=fatal msg="${message}"` }));

const FAULTS = [
  ["kernel.selinux-policy", onRke2(all(asPreflight, says({ selinuxPolicy: "missing" })))],
  ["join.foreign-token", joining("preparing server: https://172.28.0.11:9345/v1-rke2/config: 401 Unauthorized")],
  ["join.foreign-token", joining("preparing server: bootstrap data already found and encrypted with different token")],
  ["join.name-reused", joining("etcd cluster join failed: duplicate node name found, please use a unique name")],
  ["kernel.selinux", onOkd3(says({ selinux: "Disabled" }))],
  ["names.wildcard-search", onOkd3(says({ wildcards: "172.28.0.12.nip.io" }))],
  ["identity.default-route", onOkd3(saysInstead("routes", /^default .*/m, "default via 10.0.2.2 dev eth1"))],
  [
    "ansible.version",
    onOkd3(all(asPreflight, says({ ansible: "ansible 2.10.7" }), (evidence) => (evidence.lab.installed = false))),
  ],
  ["node.still-starting", says({ firstBoot: "activating", docker: { error: "Cannot connect to the Docker daemon" } })],
  ["clock.skew", has({ clock: { ahead: -300, within: 0.05 } })],
  ["clock.workstation", all(asPreflight, clocksAhead(-5 * 3600), (evidence) => (evidence.lab.installed = false)), []],
  ["machine.too-small", says({ memory: "MemTotal:         480000 kB" })],
  ["disk.slow", has({ syncMilliseconds: [485, 470, 510] })],
  ["kernel.cgroups", says({ cgroups: "cpuset cpu io pids" })],
  [
    "kernel.swap",
    all(swapping, says({ "log kubelet": 'E1225 "command failed" err="running with swap on is not supported"' })),
  ],
  ["docker.snap", saysInstead("docker", "/var/lib/docker", "/var/snap/docker/common/var-lib-docker")],
  ["docker.version", all(asPreflight, saysInstead("docker", /ServerVersion=.*/, "ServerVersion=29.0.1"))],
  ["certificates.expired", endingIn(-1)],
  [
    "certificates.missing-name",
    (evidence) =>
      failGate(evidence, "api.endpoint", [], "Hostname/IP does not match certificate's altnames: IP: 192.0.2.9"),
    [],
  ],
  [
    "names.dns-loop",
    all(onLoopback, ({ cluster }) => {
      const log = '[FATAL] plugin/loop: Loop (127.0.0.1:55953 -> :53) detected for zone "."';
      const pod = cluster.pods.find(({ labels }) => labels["k8s-app"] === "kube-dns");
      Object.assign(pod, { node: NODE, ready: false, reason: "CrashLoopBackOff", log });
    }),
  ],
  ["proxy.no-proxy", proxyOf("etcd", "localhost,172.28.0.12")],
  [
    "registry.untrusted",
    registrySays(500, "tls: failed to verify certificate: x509: certificate signed by unknown authority"),
  ],
  ["registry.denied", registrySays(401, "unauthorized: authentication required")],
  ["registry.rate-limit", registrySays(429, "toomanyrequests: You have reached your pull rate limit.", false)],
  ["registry.missing-image", registrySays(404, "manifest unknown: manifest unknown")],
  [
    "api-proxy.stopped",
    (evidence) => {
      evidence.lab.services[NODE] = [{ part: "api-proxy", name: "nginx-proxy" }];
      says({ services: "nginx-proxy exited 0 137 2026-01-01T00:00:00Z" })(evidence);
    },
  ],
  [
    "etcd.foreign-data",
    ({ etcd }) => Object.assign(etcd[1].view, { clusterId: "42", members: [etcd[1].view.members[0]] }),
  ],
  ["network.checksum-offload", all(offloading, (evidence) => failGate(evidence, "network.pods", [NODE]))],
];

const WARNINGS = [
  ["kernel.selinux", onOkd3(says({ selinux: "Permissive" }))],
  ["identity.dynamic-address", leased],
  ["clock.skew", has({ clock: { ahead: 5, within: 0.05 } })],
  ["clock.workstation", clocksAhead(600)],
  ["disk.slow", has({ syncMilliseconds: [30, 25, 40] })],
  ["kernel.swap", swapping],
  ["docker.version", saysInstead("docker", /ServerVersion=.*/, "ServerVersion=24.0.9")],
  ["certificates.expired", endingIn(10)],
  ["names.dns-loop", onLoopback],
  ["proxy.no-proxy", proxyOf("kube-apiserver", "172.28.0.0/24")],
  ["network.checksum-offload", offloading],
  ["network.range-overlap", saysInstead("routes", /$/, "\n10.0.0.0/8 via 172.28.0.1 dev eth0")],
];

const HARMLESS = [
  ["Ansible 2.9", onOkd3(says({ ansible: "ansible 2.9.27" }))],
  ["a slow reading of a clock", has({ clock: { ahead: 4, within: 4 } })],
  ["one slow write", has({ syncMilliseconds: [2, 900, 3] })],
  ["a reserved lease", all(leased, (evidence) => (evidence.lab.network.dhcp = true))],
  ["a whole NO_PROXY", proxyOf("kube-apiserver", "172.28.0.0/24,.svc")],
  ["an unknown tag on a public registry", registrySays(404, "manifest unknown", false)],
  [
    "systemd-resolved's stub",
    says({
      resolvers: "/etc/resolv.conf:nameserver 127.0.0.53\n/run/systemd/resolve/resolv.conf:nameserver 172.28.0.1",
    }),
  ],
];

const notPassed = ({ checks }) => checks.filter(({ status }) => status !== "pass");

test("a healthy lab passes every check", () => {
  expect(notPassed(judge(recording()))).toEqual([]);
});

test.for(FAULTS)("%s is the one cause", ([id, edit, nodes = [NODE]]) => {
  expect(judge(recording(edit))).toMatchObject({ ok: false, causes: [{ id, nodes }] });
});

test.for(WARNINGS)("%s only warns while nothing fails", ([id, edit]) => {
  const diagnosis = judge(recording(edit));
  expect(diagnosis.ok).toBe(true);
  expect(notPassed(diagnosis)).toMatchObject([{ status: "warn", summary: expect.stringContaining(`[${id}]`) }]);
});

test.for(HARMLESS)("%s is fine", ([, edit]) => {
  expect(notPassed(judge(recording(edit)))).toEqual([]);
});

test("what the baseline would set only warns in preflight, and only before it", () => {
  const unprepared = (evidence) => (evidence.lab.prepared = false);
  const noDocker = says({ docker: { error: "docker: not found" } });
  expect(judge(recording(all(noDocker, unprepared, asPreflight))).ok).toBe(true);
  expect(judge(recording(all(noDocker, asPreflight))).causes).toMatchObject([{ id: "docker.down" }]);
  expect(judge(recording(all(noDocker, unprepared))).causes).toMatchObject([{ id: "docker.down" }]);
});

test("an answer that is missing is never a pass, and says why", () => {
  const { ok, causes, checks } = judge(recording(says({ disks: { error: "the command hangs" } })));
  expect({ ok, causes }).toMatchObject({
    ok: false,
    causes: [{ id: "unknown", nodes: [NODE], evidence: [expect.stringMatching(/disks.*hangs/)] }],
  });
  expect(notPassed({ checks })).toMatchObject([{ id: "doctor.resources", status: "fail" }]);
});

test("a failed gate that the known cause does not explain is still told", () => {
  const edit = all(has({ syncMilliseconds: [900] }), (evidence) => failGate(evidence, "ingress.url", []));
  expect(judge(recording(edit)).causes.map(({ id }) => id)).toEqual(["disk.slow", "unknown"]);
});

test("those that the docs call edited are here, and each ID is one cause's", () => {
  const elsewhere = ["cpu.missing-flags", "agent.media-expired"];
  const edited = [...elsewhere, ...[...FAULTS, ...WARNINGS].map(([id]) => id)];
  expect(CAUSES.filter(({ id, proof }) => proof && !edited.includes(id))).toEqual([]);
  expect(new Set(CAUSES.map(({ id }) => id)).size).toBe(CAUSES.length);
});

test("Calico's own drop of a host that has not joined is no blocked overlay", () => {
  const blocked = (joined) => (evidence) => {
    evidence.lab.ports.push({ protocol: "tcp", port: 179, on: ["nodes"], from: ["nodes"], purpose: "Calico BGP" });
    for (const probe of evidence.mesh.probes)
      if (probe.from === NODE && probe.port === 8472)
        Object.assign(probe, { outcome: "blocked", detail: "nothing arrives" });
    if (joined)
      saysInstead("addresses", /$/, "\n9: vxlan.calico    inet 10.42.1.0/32 scope global vxlan.calico")(evidence);
  };
  expect(judge(recording(blocked(false))).causes).toEqual([]);
  expect(judge(recording(blocked(true))).causes).toMatchObject([{ id: "network.overlay-blocked" }]);
});
