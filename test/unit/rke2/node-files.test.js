import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { parseEnv } from "node:util";
import { expect, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { artifactsKey } from "../../../engine/distros/rke2/artifacts.js";
import { CONFIG, nodeFiles } from "../../../engine/distros/rke2/node-files.js";
import { keepingNginx } from "../../../engine/distros/rke2/settings.js";
import { AWKWARD_TEXTS } from "../../support/awkward-texts.js";
import { planOf, scratchFolder, VSPHERE } from "../spec/labs.js";

const identity = { token: "of-servers", agentToken: "of-agents" };
const JOIN = { address: "192.0.2.11", caHash: "K10abc" };
const NODES = [{}, { roles: ["etcd"] }, { roles: ["controlplane"] }, { roles: ["worker"] }];

function filesOf(index, { cluster, ...lab } = {}, facts = {}) {
  const plan = planOf({ ...VSPHERE, nodes: NODES, cluster: { kind: "rke2", ...cluster }, ...lab });
  return nodeFiles({
    plan,
    endpoints: {},
    identity,
    node: plan.nodes[index],
    join: index ? JOIN : undefined,
    ...facts,
  });
}
const configOf = (...args) => parse(filesOf(...args)[CONFIG], { version: "1.1" });

test("the founder has the short token, since no CA exists yet", () => {
  expect(configOf(0)).toEqual({
    token: "of-servers",
    "agent-token": "of-agents",
    "node-name": "demo-1",
    "node-ip": "192.0.2.11",
    "advertise-address": "192.0.2.11",
    "tls-san": ["192.0.2.11", "demo-1.lab.test"],
    "cluster-cidr": "10.42.0.0/16",
    "service-cidr": "10.43.0.0/16",
    "cluster-dns": "10.43.0.10",
  });
});

test("roles turn parts of a server off, and keep pods away", () => {
  const shared = {
    server: "https://192.0.2.11:9345",
    token: "K10abc::server:of-servers",
    "node-taint": ["CriticalAddonsOnly=true:NoExecute"],
  };
  const off = (config) => Object.keys(config).filter((key) => key.startsWith("disable-"));
  expect([configOf(1), configOf(2)]).toMatchObject([shared, shared]);
  expect(off(configOf(1))).toEqual(["disable-apiserver", "disable-controller-manager", "disable-scheduler"]);
  expect(off(configOf(2))).toEqual(["disable-etcd"]);
});

test("an agent gets only the settings that agents have, and a server's lists are added to", () => {
  const cluster = {
    settings: { "tls-san": "api.lab.test", "node-label": AWKWARD_TEXTS, "etcd-s3-secret-key": { value: "0123" } },
  };
  expect(configOf(3, { cluster })).toEqual({
    server: "https://192.0.2.11:9345",
    token: "K10abc::node:of-agents",
    "node-name": "demo-4",
    "node-ip": "192.0.2.14",
    "node-label": AWKWARD_TEXTS,
  });
  expect(configOf(0, { cluster })).toMatchObject({
    "tls-san": ["192.0.2.11", "demo-1.lab.test", "api.lab.test"],
    "etcd-s3-secret-key": "0123",
  });
});

test("growing the lab changes no file of a node that it has", () => {
  expect(filesOf(0, { nodes: [...NODES, {}] })).toEqual(filesOf(0));
});

test("SELinux and cgroup v1 are allowed for where the node has them, and the kubelet needs it", () => {
  expect(configOf(3, {}, { selinux: true, cgroupV1: true })).toMatchObject({
    selinux: true,
    "kubelet-arg": ["fail-cgroupv1=false"],
  });
  expect(configOf(3, { cluster: { version: "1.30" } }, { cgroupV1: true })["kubelet-arg"]).toBeUndefined();
});

test("the proxy reaches the node's own unit, with the nodes left out of it", () => {
  const proxy = { url: "http://proxy.test:3128", user: "a b", password: { value: 'p"$w' } };
  const { HTTPS_PROXY, NO_PROXY } = parseEnv(filesOf(3, { proxy })["/etc/default/rke2-agent"]);
  expect(HTTPS_PROXY).toBe("http://a%20b:p%22%24w@proxy.test:3128");
  expect(NO_PROXY.split(",")).toEqual(expect.arrayContaining(["192.0.2.11", "192.0.2.14", "10.43.0.0/16", ".svc"]));
});

test("a registry mirrors Docker Hub, with its path, login and CA under its own host and port", () => {
  const caFile = join(scratchFolder(), "ca.pem");
  writeFileSync(caFile, rootCertificates[0]);
  const files = filesOf(3, {
    registry: { url: "mirror.test:5000/hub", user: "me", password: { value: "no" }, caFile },
  });
  const { mirrors, configs } = parse(files["/etc/rancher/rke2/registries.yaml"], { version: "1.1" });
  expect(mirrors).toEqual({ "docker.io": { endpoint: ["https://mirror.test:5000"], rewrite: { "^(.*)$": "hub/$1" } } });
  expect(configs["mirror.test:5000"].auth).toEqual({ username: "me", password: "no" });
  expect(files[configs["mirror.test:5000"].tls.ca_file]).toContain("BEGIN CERTIFICATE");
});

test("Canal is told the internal NIC, and the version's ingress controller the infra nodes", () => {
  const files = filesOf(
    0,
    { nodes: [{}, { roles: ["infra"] }], cluster: { version: "1.36" } },
    { overlayInterface: "eth1" },
  );
  const charts = parseAllDocuments(files["/var/lib/rancher/rke2/server/manifests/labwright-config.yaml"]).map((found) =>
    found.toJS(),
  );
  expect(charts.map(({ metadata, spec }) => [metadata.name, parse(spec.valuesContent)])).toEqual([
    ["rke2-canal", { flannel: { iface: "eth1" } }],
    ["rke2-traefik", { nodeSelector: { "node-role.kubernetes.io/infra": "true" } }],
  ]);
});

test("a cluster that has ingress-nginx keeps it on 1.36, with its images and its place", () => {
  const plan = keepingNginx(
    planOf({ ...VSPHERE, nodes: [{}, { roles: ["infra"] }], cluster: { kind: "rke2", version: "1.36" } }),
  );
  const files = Object.values(nodeFiles({ plan, endpoints: {}, identity, node: plan.nodes[0] })).join();
  expect(files).toContain("name: rke2-ingress-nginx");
  expect(artifactsKey(plan)).toContain("rke2-images-ingress-nginx");
});

test("a seat's containerd asks the class's cache first", () => {
  const plan = { ...planOf({ ...VSPHERE, cluster: "rke2" }), hubMirror: "http://192.0.2.14:5000" };
  const files = nodeFiles({ plan, endpoints: {}, identity, node: plan.nodes[0] });
  expect(parse(files["/etc/rancher/rke2/registries.yaml"])).toEqual({
    mirrors: { "docker.io": { endpoint: [plan.hubMirror] } },
  });
});
