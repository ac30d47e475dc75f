import { describe, expect, test } from "vitest";
import { obstacleBetween, refuseImpossibleChange } from "../../../engine/lifecycle/changes.js";
import { listPresets } from "../../../scripts/init/presets.js";
import { expectOnly, planOf, planOfText, problemsOf, refusal, VSPHERE } from "../spec/labs.js";

const lab = (cluster, rest) => ({ ...VSPHERE, cluster: { kind: "rke2", ...cluster }, ...rest });
const withSettings = (settings) => lab({ settings });
const portsOf = (settings) => planOf(withSettings(settings)).ports.map(({ port, protocol }) => `${port}/${protocol}`);

describe("changing rke to rke2 is the only edit", () => {
  const presets = listPresets().filter(({ lab }) => planOf(lab.toJS()).cluster.kind === "rke");
  test.for(presets)("in the preset $name", ({ lab }) => {
    const before = planOfText(String(lab));
    const after = planOfText(String(lab).replace(/(kind|cluster): rke\b/, "$1: rke2"));
    expect(after.cluster.release).toMatch(/^v1\.\d+\.\d+\+rke2r\d$/);
    const outline = ({ nodes }) => nodes.map(({ name, address, roles }) => ({ name, address, roles }));
    expect(outline(after)).toEqual(outline(before));
  });

  test("of a new lab, and a running one is refused", () => {
    expect(presets.length).toBeGreaterThanOrEqual(4);
    const { code, fix } = refusal(() => refuseImpossibleChange(planOf(lab({ kind: "rke" })), planOf(lab())));
    expect([code, fix]).toEqual(["lab.cannot-change", expect.stringContaining("a second lab with rke2")]);
  });
});

test("there is no Docker unless the file asks for it", () => {
  expect(planOf(lab()).docker).toBeUndefined();
  expect(planOf(lab({}, { docker: "none" })).docker).toBeUndefined();
  expect(planOf(lab({}, { docker: "27.5" })).docker).toMatch(/^27\.5\./);
});

test.for([
  [undefined, "v1.35.7+rke2r1"],
  ["1.33", "v1.33.13+rke2r2"],
  ["1.33.13+rke2r1", "v1.33.13+rke2r1"],
  ["v1.37.0+rke2r1", "v1.37.0+rke2r1"],
])("the version %s is %s", ([version, release]) => {
  expect(planOf(lab({ version })).cluster.release).toBe(release);
});

test.for([
  [{}, ["8472/udp", "9099/tcp"], ["4789/udp"]],
  [{ cni: "flannel" }, ["4789/udp"], ["8472/udp"]],
  [{ cni: ["multus", "calico"] }, ["179/tcp", "5473/tcp", "4789/udp", "9098/tcp"], ["8472/udp"]],
  [{ cni: "multus,cilium" }, ["8472/udp", "4240/tcp"], ["9099/tcp"]],
  [{ cni: "none", "etcd-expose-metrics": true }, ["2381/tcp"], ["8472/udp"]],
  [{ "service-node-port-range": "20000-20100" }, ["20000/tcp"], ["30000/tcp"]],
])("the ports follow %j", ([settings, open, closed]) => {
  const ports = portsOf(settings);
  expect(ports).toEqual(expect.arrayContaining(["6443/tcp", "9345/tcp", ...open]));
  expect(ports.filter((port) => closed.includes(port))).toEqual([]);
});

test.for([
  [withSettings({ "kubelet-args": ["a=b"] }), "cluster.settings.kubelet-args", /Did you mean "kubelet-arg"/],
  [withSettings({ constructor: 1 }), "cluster.settings.constructor", /has no setting/],
  [withSettings({ network: { plugin: "calico" } }), "cluster.settings.network", /setting of rke.*`cni`/],
  [withSettings({ "cluster-cidr": "10.0.0.0/16" }), "cluster.settings.cluster-cidr", /network\.pods/],
  [withSettings({ token: { env: "TOKEN" } }), "cluster.settings.token", /makes the tokens/],
  [withSettings({ "etcd-s3-secret-key": "written out" }), "cluster.settings.etcd-s3-secret-key", /reference/],
  [withSettings({ cni: "calcio" }), "cluster.settings.cni", /Did you mean "calico"/],
  [withSettings({ cni: "multus" }), "cluster.settings.cni", /one network plugin/],
  [withSettings({ cni: ["canal", "calico"] }), "cluster.settings.cni", /one network plugin/],
  [withSettings({ "kubelet-arg": { "max-pods": 7 } }), "cluster.settings.kubelet-arg", /list of values/],
  [withSettings({ "service-node-port-range": 30000 }), "cluster.settings.service-node-port-range", /30000-32767/],
  [lab({ offlineFolder: "a", releaseUrl: "https://a.test" }), "cluster.releaseUrl", /one of the two/],
  [lab({ version: "1.25" }), "cluster.version", /1\.26/],
  [lab({ version: "1.28.2+rke2r1" }), "cluster.version", /1\.28\.15/],
  [lab({}, { size: { memory: "2GiB" } }), "size.memory", /4096MiB/],
  [lab({ kind: "rke", offlineFolder: "a" }), "cluster.offlineFolder", /for rke2/],
])("mistake %# is refused", ([args, path, pattern]) => expectOnly(problemsOf(args), path, pattern));

test.for([
  [lab({ version: "1.34" }), /go back/],
  [lab({ version: "1.37.0+rke2r1" }), /skip a minor/],
  [withSettings({ cni: "cilium" }), /network plugin/],
  [lab({}, { nodes: [{}, {}, { roles: ["worker"] }] }), /roles of demo-3/],
  [lab({}, { network: { ...VSPHERE.network, pods: "10.50.0.0/16" } }), /network\.pods/],
  [lab({ version: "1.36", settings: { cni: ["multus", "canal"] } }, { nodes: 5 }), /^$/],
])("change %# of a running lab is judged", ([next, pattern]) => {
  expect(obstacleBetween(planOf(lab()), planOf(next)) ?? "").toMatch(pattern);
});
