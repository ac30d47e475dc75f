import { afterEach, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { clusterSettings, renderClusterFile } from "../../../engine/distros/rke/cluster-file.js";
import { planFromArgs } from "../../../engine/lab/load.js";

const at = (host) => `192.0.2.${host}`;
const existing = (nodes, more) => planFromArgs({ name: "metal", target: "existing", nodes, ...more }, "/labs");
const render = (plan) => {
  const nodes = Object.fromEntries(
    plan.nodes.map(({ name }) => [name, { user: "lab", port: 22, ssh_key_path: "key" }]),
  );
  return renderClusterFile(clusterSettings(plan), { nodes });
};

afterEach(() => vi.unstubAllEnvs());

test("by default it leaves images and ingress to Rancher, and uses Canal", async () => {
  const nodes = [
    { name: "a", address: at(11), internalAddress: "198.51.100.11", roles: ["etcd", "controlplane"] },
    { name: "b", address: at(12), roles: ["worker"] },
    { name: "c", address: at(13), roles: ["infra"] },
    { name: "spare", address: at(14), roles: [] },
  ];
  await expect(render(existing(nodes))).toMatchFileSnapshot("golden/cluster.yml");
});

test("the user's settings pass through, and stay text for a YAML 1.1 reader", () => {
  const settings = { addon_job_timeout: 60, services: { kubelet: { extra_args: { a: "no", b: "010", c: "x: #y" } } } };
  const read = parse(render(existing([{ address: at(11) }], { cluster: { kind: "rke", settings } })), {
    version: "1.1",
  });
  expect(read).toMatchObject(settings);
  expect(read.services.kubelet.cluster_dns_server).toBe("10.43.0.10");
});

test("the registry is the default one, before the user's, with secrets resolved", () => {
  vi.stubEnv("MIRROR", "p@ss: word");
  const registry = { url: "mirror.example.test", user: "pull", password: { env: "MIRROR" } };
  const settings = { private_registries: [{ url: "other.example.test", user: "me", password: { env: "MIRROR" } }] };
  const plan = existing([{ address: at(11) }], { registry, cluster: { kind: "rke", settings } });
  expect(clusterSettings(plan).private_registries).toEqual([
    { url: "mirror.example.test", user: "pull", password: "p@ss: word", is_default: true },
    { url: "other.example.test", user: "me", password: "p@ss: word" },
  ]);
  expect(JSON.stringify(plan)).not.toContain("p@ss");
});

test("nodes behind one address are known to rke by their internal ones", () => {
  const nodes = [1, 2].map((n) => ({ address: at(1), port: 2200 + n, internalAddress: `198.51.100.${n}` }));
  expect(clusterSettings(existing(nodes)).nodes.map((node) => node.address)).toEqual(["198.51.100.1", "198.51.100.2"]);
});

test("the overlay's NIC is named in the option of the chosen plugin", () => {
  expect(clusterSettings(existing([{ address: at(11) }]), "ens224").network.options).toEqual({ canal_iface: "ens224" });
  expect(clusterSettings(planFromArgs({ name: "demo" }, "/"), "eth1").network.options).toEqual({
    flannel_iface: "eth1",
  });
});
