import { describe, expect, test } from "vitest";
import { EXISTING, planOf, VSPHERE } from "./labs.js";

const ALL = ["etcd", "controlplane", "worker"];

test("a name alone is three local nodes with every role", () => {
  expect(planOf({})).toMatchObject({
    target: { kind: "local" },
    os: "debian-13",
    user: "lab",
    nodes: [1, 2, 3].map((n) => ({
      name: `demo-${n}`,
      address: `172.28.0.1${n}`,
      internalAddress: `172.28.0.1${n}`,
      roles: ALL,
      ingress: true,
    })),
    network: { subnet: "172.28.0.0/24", gateway: "172.28.0.1", domain: "lab.test", dhcp: false },
    cluster: { kind: "rke", version: "1.30.3", release: "v1.30.3-rancher1-1" },
    docker: "26.1.5",
    gates: { timeoutSeconds: 300, run: "always", skip: [] },
    warnings: [],
  });
});

test("a plan is plain JSON, and leaves its arguments alone", () => {
  const args = { ...VSPHERE, docker: 26.1, proxy: "http://p.test" };
  const before = structuredClone(args);
  const plan = planOf(args);
  expect(JSON.parse(JSON.stringify(plan))).toStrictEqual(plan);
  expect(args).toEqual(before);
});

test("vSphere nodes start at firstAddress, and the target's settings are completed", () => {
  const plan = planOf({
    target: { ...VSPHERE.target, thumbprint: "ab".repeat(32), password: { value: "from Pulumi" } },
    network: { ...VSPHERE.network, firstAddress: "192.0.2.50", dns: ["192.0.2.51"] },
  });
  expect(plan.nodes.map(({ address }) => address)).toEqual(["192.0.2.50", "192.0.2.52", "192.0.2.53"]);
  expect(plan.os).toBe("ubuntu-24.04");
  expect(plan.target).toMatchObject({ kind: "vsphere", password: { value: "from Pulumi" } });
  expect(plan.target.thumbprint).toBe(Array(32).fill("AB").join(":"));
});

test("DHCP reservations keep their addresses", () => {
  const nodes = [{ mac: "00-50-56-0A-00-11" }];
  const plan = planOf({ ...VSPHERE, network: { ...VSPHERE.network, dhcp: true }, nodes });
  expect(plan.nodes).toMatchObject([{ mac: "00:50:56:0a:00:11", address: "192.0.2.11" }]);
});

test("existing nodes may share a forwarding address", () => {
  const nodes = [1, 2, 3].map((n) => ({ address: "127.0.0.1", port: 2200 + n, internalAddress: `198.51.100.${n}` }));
  const plan = planOf({ ...EXISTING, nodes });
  expect(plan.nodes[1]).toMatchObject({ internalAddress: "198.51.100.2", ssh: { port: 2202 } });
  expect(plan.network.subnet).toBeUndefined();
});

test("ingress is on infra nodes if there are any, and never on a spare", () => {
  const ingress = (...roles) =>
    planOf({ nodes: roles.map((each) => ({ roles: each })) }).nodes.map((node) => node.ingress);
  expect(ingress(["etcd", "controlplane"], ["worker"], [])).toEqual([false, true, false]);
  expect(ingress(ALL, ["infra"], [])).toEqual([false, true, false]);
});

test("a node's size wins over its largest role's, and that over the lab's", () => {
  const plan = planOf({
    size: { cpus: 3, memory: "3G", disk: "0.5TiB", etcd: { cpus: 1, memory: "6GiB" }, worker: { memory: "1536 MB" } },
    nodes: [{}, { roles: ["worker"] }, { roles: [] }, { size: { memory: "2Gi", disk: "20gb" } }],
  });
  expect(plan.nodes.map(({ size }) => Object.values(size))).toEqual([
    [3, 6144, 512],
    [3, 1536, 512],
    [3, 3072, 512],
    [3, 2048, 20],
  ]);
});

test("prepared hosts have Docker but no cluster, and need no roles", () => {
  const plan = planOf({ cluster: "none", nodes: [{ roles: [] }, {}] });
  expect(plan.cluster).toEqual({ kind: "none", settings: {} });
  expect(plan).toMatchObject({ docker: "26.1.5", ports: [{ port: 22 }], warnings: [] });
  expect(plan.nodes.some((node) => node.ingress)).toBe(false);
  expect(planOf({ cluster: "none", docker: "none" }).docker).toBeUndefined();
});

test.each([
  [{ nodes: 2 }, /etcd has 2 members/],
  [{ network: { pods: "10.42.0.0/23" } }, /only 2 nodes/],
  [{ network: { pods: "172.17.0.0/16" } }, /Docker/],
  [{ ...VSPHERE, network: { ...VSPHERE.network, dns: [] } }, /network\.dns/],
])("%j has a warning", (args, pattern) => {
  expect(planOf(args).warnings).toEqual([expect.stringMatching(pattern)]);
});

test("the largest lab has distinct names and addresses, and the same port table", () => {
  const plan = planOf({ nodes: 5000, network: { subnet: "10.0.0.0/16" }, proxy: "http://p.test" });
  expect(new Set(plan.nodes.flatMap(({ name, address }) => [name, address])).size).toBe(10_000);
  expect(plan.ports).toEqual(planOf({}).ports);
});

describe("closed networks", () => {
  test("NO_PROXY holds everything inside the lab", () => {
    const { proxy } = planOf({
      ...EXISTING,
      nodes: [{ name: "a", address: "192.0.2.11", internalAddress: "198.51.100.11" }],
      network: { subnet: "198.51.100.0/24", domain: "class.test" },
      cluster: { settings: { services: { kubelet: { cluster_domain: "k8s.test" } } } },
      proxy: { url: "http://p.test:3128/", noProxy: [".corp.test", "localhost"] },
    });
    expect(proxy.url).toBe("http://p.test:3128");
    expect(proxy.noProxy.join(" ")).toBe(
      "localhost 127.0.0.1 127.0.0.0/8 ::1 a a.class.test 192.0.2.11 198.51.100.11 198.51.100.0/24 .class.test " +
        "10.42.0.0/16 10.43.0.0/16 .svc .k8s.test .corp.test",
    );
  });

  test("the probe's image comes from the registry, unless the lab names one", () => {
    const registry = "https://r.test:5000/hub/";
    expect(planOf(EXISTING).gates.image).toBe("docker.io/library/busybox:1.37");
    expect(planOf({ ...EXISTING, registry }).gates.image).toBe("r.test:5000/hub/library/busybox:1.37");
    const gates = { image: "own/probe:1", timeout: "5m" };
    expect(planOf({ registry, gates }).gates).toMatchObject({ image: "own/probe:1", timeoutSeconds: 300 });
  });
});
