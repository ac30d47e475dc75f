// From descriptions to differences, and from those to a cause. test/matrix/unforeseen does it on a real lab.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { describeObject } from "../../../engine/doctor/description/objects.js";
import { mayHoldSecret, veiled } from "../../../engine/doctor/description/secrecy.js";
import { changesSince } from "../../../engine/doctor/inspection/changes.js";
import { leadsIn } from "../../../engine/doctor/inspection/leads.js";
import { bootHazards } from "../../../engine/doctor/inspection/next-boot.js";
import { unlikePeers, wrongViews } from "../../../engine/doctor/inspection/peers.js";
import { withoutOpenGates } from "../../../engine/doctor/thorough.js";
import { failGate, judge, recording } from "./recording.js";

const NODES = ["ill-1", "ill-2", "ill-3"];
const DAEMON = "file /etc/docker/daemon.json";
const ROLE = "object ClusterRole system:coredns";
const KEY = "/etc/kubernetes/ssl/kube-node-key.pem";

const text = (content, more) => ({ text: content, digest: content, size: content.length, mode: "644", ...more });
const role = (...resources) =>
  describeObject("ClusterRole", {
    metadata: { name: "system:coredns" },
    rules: [{ apiGroups: [""], resources, verbs: ["list", "watch"] }],
  });

function lab(edit = () => {}) {
  const node = (number) => ({
    unseen: [],
    items: {
      [DAEMON]: text('{\n"live-restore": true\n}\n'),
      [`file ${KEY}`]: { digest: "abc", size: 1675, mode: "600" },
      "file /opt/cni/bin/loopback": { digest: "def", size: 3e6, mode: "755" },
      "file /etc/hosts": text("127.0.0.1 localhost\n"),
      "file /usr/sbin/docker-proxy": { digest: "1700000000", size: 2e6, mode: "755" },
      "file /run/containerd/containerd.sock": { mode: "660" },
      "unit containerd.service": { state: "running", boot: "enabled" },
      "unit docker.service": { state: "running", boot: "enabled" },
      "container kubelet": {
        state: "running",
        boot: "always",
        needs: [KEY],
        lines: [`--hostname-override=ill-${number}`, "--cluster-dns=10.43.0.10"],
      },
      "device flannel.1": {
        state: "up",
        mac: `02:00:00:00:00:0${number}`,
        lines: ["the MTU 1450", `the address 10.42.${number}.0/32`],
      },
      [`neighbour 10.42.${(number % 3) + 1}.0 on flannel.1`]: { mac: `02:00:00:00:00:0${(number % 3) + 1}` },
    },
  });
  const subjects = [{ kind: "ServiceAccount", namespace: "kube-system", name: "coredns" }];
  const binding = { metadata: {}, roleRef: { kind: "ClusterRole", name: "system:coredns" }, subjects };
  const items = { [ROLE]: role("pods", "services"), "object ClusterRoleBinding system:coredns": { object: binding } };
  const description = {
    nodes: Object.fromEntries(NODES.map((name, index) => [name, node(index + 1)])),
    cluster: { items, unseen: [] },
  };
  edit(description.nodes["ill-2"].items, description.cluster.items, description);
  return description;
}

const diagnose = (...args) => judge(examine(...args));

function examine(edit, { errors = [], hasRecord = true, evidence = () => {} } = {}) {
  const [record, now] = [hasRecord ? lab() : undefined, lab(edit)];
  return recording((found) => {
    evidence(found);
    const differences = [
      ...leadsIn(errors, now, record),
      ...bootHazards(now, found.lab.services, record),
      ...wrongViews(now),
      ...(record ? changesSince(record, now) : unlikePeers(now, found.lab.nodes, () => true)),
    ];
    found.inspection = { recordedAt: record && found.takenAt, differences, errors };
  });
}

const failing = (id, ...nodes) => ({ evidence: (found) => failGate(found, id, nodes) });
const dockerDown = { evidence: ({ nodes }) => (nodes["ill-2"].said.docker = { error: "Cannot connect" }) };

test.for([
  ["/etc/docker/daemon.json has a new line 4", (own) => (own[DAEMON] = text(`${own[DAEMON].text}oops\n`))],
  ["/etc/docker/daemon.json has lost line 2", (own) => (own[DAEMON] = text("{\n}\n"))],
  ["/etc/docker/daemon.json has changed at line 2", (own) => (own[DAEMON] = text('{\n"debug": true\n}\n'))],
  [`${KEY} is empty`, (own) => (own[`file ${KEY}`].size = 0)],
  ["/opt/cni/bin/loopback is no longer executable", (own) => (own["file /opt/cni/bin/loopback"].mode = "644")],
  ["the unit docker.service is stopped", (own) => (own["unit docker.service"].state = "stopped")],
  ["the container kubelet has lost --cluster-dns=10.43.0.10", (own) => own["container kubelet"].lines.pop()],
  [
    "the ClusterRole system:coredns has lost the right to list and watch pods",
    (_, all) => (all[ROLE] = role("services")),
  ],
  [undefined, (_, all) => (all[ROLE] = role("services", "pods"))],
  [undefined, (own) => (own["device flannel.1"].mac = "02:00:00:00:00:09")],
])("a change reads: %s", ([summary, edit]) => {
  expect(changesSince(lab(), lab(edit)).map((change) => change.summary)).toEqual(summary ? [summary] : []);
});

test("what was not read has not changed, and is not unlike its peers", () => {
  const blind = (own, _, { nodes }) => {
    nodes["ill-2"].unseen = ["container", "file"];
    for (const key of Object.keys(own)) if (/^(container|file) /.test(key)) delete own[key];
  };
  for (const hasRecord of [true, false])
    expect(diagnose(blind, { hasRecord, ...failing("nodes.ready", "ill-2") })).toMatchObject({
      causes: [{ id: "unknown" }],
      changes: [],
      differences: [],
    });
});

describe("the nearest difference is the cause", () => {
  test("before a cause that is only a symptom", () => {
    const { causes } = diagnose(
      (own) => (own[DAEMON] = text(`${own[DAEMON].text}oops\n`, { flaw: "is not JSON at line 4" })),
      dockerDown,
    );
    expect(causes).toMatchObject([
      {
        id: "change.since-healthy",
        summary: "ill-2: /etc/docker/daemon.json is not JSON at line 4",
        consequences: [{ id: "docker.down" }],
      },
    ]);
  });

  test("but not where somebody has only stopped the service", () => {
    const edit = (own) =>
      Object.assign(own, { [DAEMON]: text("{}"), "unit docker.service": { state: "stopped", boot: "enabled" } });
    expect(diagnose(edit, dockerDown).causes).toMatchObject([{ id: "docker.down" }]);
  });

  test("and not a file that is refused, but is as it was", () => {
    const edit = (own) => {
      delete own["file /usr/sbin/docker-proxy"];
      own[DAEMON].flaw = "is refused by dockerd: invalid userland-proxy-path";
    };
    const errors = [{ node: "ill-2", from: "a journal", line: "bad /etc/docker/daemon.json", isCurrent: true }];
    expect(diagnose(edit, { ...dockerDown, errors }).causes).toMatchObject([
      { summary: "ill-2: /usr/sbin/docker-proxy is gone" },
    ]);
  });

  test("nor the socket of a unit that is stopped", () => {
    const edit = (own) => {
      delete own["file /run/containerd/containerd.sock"];
      own["unit containerd.service"].state = "stopped";
    };
    const errors = [{ node: "ill-2", from: "an event", line: "dial /run/containerd/containerd.sock", isCurrent: true }];
    expect(diagnose(edit, { ...failing("network.probe", "ill-2"), errors }).causes).toMatchObject([
      { summary: "ill-2: the unit containerd.service is stopped" },
    ]);
  });

  test("by the service whose flag names it, whatever it is called", () => {
    const [was, now] = ["a", "b"].map((content) =>
      lab((own) => {
        own["file /etc/plain.yaml"] = text(content);
        own["container kubelet"].lines.push("--config=/etc/plain.yaml");
      }),
    );
    const evidence = examine(undefined, failing("nodes.ready", "ill-2"));
    evidence.inspection.differences = changesSince(was, now);
    expect(judge(evidence).causes).toMatchObject([{ summary: "ill-2: /etc/plain.yaml has changed at line 1" }]);
  });

  test("for the gate of a service, too, which needs the node's runtime", () => {
    const evidence = ({ gates, cluster: { workloads } }) => {
      workloads.push({ ...workloads[0], name: "metrics-server" });
      gates.push({ id: "metrics.nodes", status: "fail", nodes: ["ill-2"], summary: "" });
    };
    expect(diagnose((own) => delete own[DAEMON], { evidence }).causes).toMatchObject([
      { summary: "ill-2: /etc/docker/daemon.json is gone" },
    ]);
  });

  test.for(["Secret kube-system/dns-notes", "Deployment kube-system/shop"])("and never the new %s", (name) => {
    const { causes } = diagnose((_, all) => (all[`object ${name}`] = { object: {} }), failing("dns.service"));
    expect(causes).toMatchObject([{ id: "unknown" }]);
  });

  test("before a node that is only slow", () => {
    const evidence = examine((own) => delete own["file /opt/cni/bin/loopback"], failing("network.probe", "ill-2"));
    evidence.nodes["ill-3"].slow = { services: 9 };
    expect(judge(evidence).causes.map(({ id }) => id)).toEqual(["change.since-healthy", "node.slow"]);
  });

  test("from the peers, without a record", () => {
    const edit = (own) => (own["container kubelet"].lines[1] = "--cluster-dns=10.43.0.11");
    expect(diagnose(edit, { hasRecord: false, ...failing("nodes.ready", "ill-2") }).causes).toMatchObject([
      {
        id: "change.unlike-peers",
        nodes: ["ill-2"],
        summary: expect.stringContaining("has --cluster-dns=10.43.0.11, in place of --cluster-dns=10.43.0.10"),
      },
    ]);
  });

  test("from a wrong view of another node", () => {
    const edit = (own) => (own["neighbour 10.42.3.0 on flannel.1"].mac = "02:00:00:00:00:09");
    expect(diagnose(edit, failing("network.pods", "ill-2", "ill-3")).causes).toMatchObject([
      { nodes: ["ill-2"], summary: expect.stringContaining("flannel.1 of ill-3 has 02:00:00:00:00:03") },
    ]);
  });

  test("from an error, while the right is still lacking", () => {
    const line =
      'User "system:serviceaccount:kube-system:coredns" cannot list resource "pods" in API group "" at the cluster scope';
    const options = {
      hasRecord: false,
      errors: [{ from: "the log of coredns", line, isCurrent: true }],
      ...failing("dns.service"),
    };
    expect(diagnose((_, all) => (all[ROLE] = role("services")), options).causes).toMatchObject([
      {
        id: "error.traced",
        summary: expect.stringContaining("ClusterRole system:coredns lacks the right to list pods"),
        evidence: [`the log of coredns: ${line}`],
      },
    ]);
    expect(diagnose(() => {}, options).causes).toMatchObject([
      { id: "unknown", evidence: expect.arrayContaining([expect.stringContaining(line)]) },
    ]);
  });
});

test("a gate that is still being tried is waited for, unless an error names the change", async () => {
  const endsEarly = async (isFinal, errors) => {
    const edit = (own) => delete own["file /opt/cni/bin/loopback"];
    const evidence = examine(edit, { ...failing("network.probe", "ill-2"), errors });
    const tries = evidence.gates.map((result) => ({ result, isFinal: isFinal || result.status === "pass" }));
    return (await withoutOpenGates(evidence, tries)) !== undefined;
  };
  const error = { node: "ill-2", from: "an event", line: 'failed to find plugin "loopback"', isCurrent: true };
  expect(await endsEarly(false, [])).toBe(false);
  expect(await endsEarly(false, [{ ...error, isCurrent: false }])).toBe(false);
  expect(await endsEarly(false, [error])).toBe(true);
  expect(await endsEarly(true, [])).toBe(true);
});

test("harmless work is listed, and is no cause, not even beside a fault elsewhere", () => {
  const edit = (own) =>
    Object.assign(own, {
      "file /etc/hosts": text("127.0.0.1 localhost\n10.0.0.1 git\n"),
      "file /etc/motd": text("hi"),
    });
  expect(diagnose(edit)).toMatchObject({
    ok: true,
    changes: [{ nodes: ["ill-2"], summary: "/etc/hosts has a new line 2" }, {}],
  });
  for (const fault of [failing("dns.service", "ill-1"), failing("etcd.members", "ill-2")])
    expect(diagnose(edit, fault).causes).toMatchObject([{ id: "unknown" }]);
});

test.for([
  [`${KEY}, which kubelet reads, is missing`, (own) => delete own[`file ${KEY}`]],
  ["the unit docker.service is disabled", (own) => (own["unit docker.service"].boot = "disabled")],
])("the next boot will fail: %s", ([summary, edit]) => {
  expect(diagnose(edit).causes).toMatchObject([
    { id: "boot.will-fail", nodes: ["ill-2"], summary: expect.stringContaining(summary) },
  ]);
});

test.for([
  ["stopped", false, []],
  ["running", false, ["boot.will-fail"]],
  ["stopped", true, ["boot.will-fail"]],
])("a disabled unit that is %s, on a node that has been healthy (%s), gives %j", ([state, wasHealthy, faults]) => {
  const now = lab((own) => (own["unit origin-node.service"] = { state, boot: "disabled" }));
  const hazards = bootHazards(now, { "ill-2": [{ name: "origin-node" }] }, wasHealthy ? lab() : undefined);
  expect(hazards.flatMap(({ fault }) => fault ?? [])).toEqual(faults);
});

test.for(["api.webhook-down", "api.aggregated-down"])("%s stands alone only while nothing else is broken", (fault) => {
  const difference = {
    source: "check",
    kind: "object",
    name: "APIService x",
    nodes: [],
    how: "damaged",
    summary: "it is dead",
    details: [],
    fix: "Mend it.",
    fault,
  };
  const idsWith = (edit) =>
    judge(
      recording((found) => (edit(found), (found.inspection = { differences: [difference], errors: [] }))),
    ).causes.map(({ id }) => id);
  expect([idsWith(() => {}), idsWith(dockerDown.evidence)]).toEqual([[fault], ["docker.down"]]);
});

test.for([
  ["hostname", "ill-1", []],
  ["otherNames", "kubelet calls it ill-1", ["identity.duplicate-hostname"]],
])("on somebody else's RKE cluster, only a name that kubelets share is a fault: %s", ([question, answer, ids]) => {
  const evidence = recording(({ lab, nodes }) => {
    lab.installed = false;
    for (const name of ["ill-1", "ill-2"]) nodes[name].said[question] = answer;
  });
  const { causes, checks } = judge(evidence);
  expect(causes.map(({ id }) => id)).toEqual(ids);
  expect(checks.find(({ id }) => id === "doctor.identity").summary).toContain("they are all called ill-1");
});

test("a damaged inspection in a bundle is a warning", () => {
  const { ok, checks } = judge(recording((found) => (found.inspection = { differences: [null] })));
  expect([ok, checks.find(({ id }) => id === "doctor.changes").status]).toEqual([true, "warn"]);
});

describe("secrets", () => {
  const secret = fc.stringMatching(/^[A-Za-z]{3}[A-Za-z\d!$%&*+._-]{5,20}$/);
  const holds = (property) => fc.assert(fc.property(secret, property), { seed: 22, numRuns: 50 });

  test("are held in no line", () => {
    holds((word) => {
      const lines = [
        `--s3-secretKey=${word}`,
        `"password": "${word}"`,
        `Environment=HTTP_PROXY=http://ada:${word}@proxy:3128`,
        `  auth_token = '${word}'`,
      ];
      expect(lines.filter((line) => !mayHoldSecret(line) || veiled(line).includes(word))).toEqual([]);
    });
  });

  test("and in no object", () => {
    holds((word) => {
      const containers = [
        { name: "a", env: [{ name: "DB_PASSWORD", value: word }], args: ["--token", word, `--api-key=${word}`] },
      ];
      const objects = {
        Secret: { data: { anything: word } },
        ConfigMap: { data: { apiToken: word, "a.conf": `x\npassword=${word}` } },
        Deployment: { spec: { containers } },
      };
      for (const [kind, object] of Object.entries(objects)) {
        const item = describeObject(kind, { metadata: { name: "a" }, ...object });
        expect([item.isWhole, JSON.stringify(item).includes(word)]).toEqual([false, false]);
      }
    });
  });

  test.for([
    `--tls-private-key-file=${KEY}`,
    "PasswordAuthentication no",
    "--authorization-mode=Node,RBAC",
    "--anonymous-auth=false",
  ])("%s is none", (line) => {
    expect(mayHoldSecret(line)).toBe(false);
  });
});
