// What an edit of each key does to a running lab. edits.test.js fails for a key of the schema that is not here.
import { EXISTING, VSPHERE } from "../spec/labs.js";

const named = (more = () => ({})) => ["a", "b", "c"].map((name, index) => ({ name, ...more(index + 11) }));
const existing = { ...EXISTING, nodes: named((last) => ({ address: `192.0.2.${last}` })) };
const secret = (env) => ({ env });
const hostKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIA";
const bastion = { address: "jump.example.test", user: "ada" };
const web = { name: "web", repository: "https://charts.example.test", version: "1.0.0" };
const login = { user: "ada", password: secret("ONE") };

export const LABS = {
  local: { target: { kind: "local" }, nodes: named() },
  vsphere: {
    ...VSPHERE,
    target: { ...VSPHERE.target, bastion },
    nodes: named((last) => ({ mac: `00:50:56:00:00:${last}` })),
  },
  disks: { ...VSPHERE, nodes: named(() => ({ disks: ["9GiB"] })) },
  cached: { ...VSPHERE, imageCache: { user: "ada", token: secret("ONE") } },
  desktop: { target: { kind: "desktop" }, nodes: named(), network: { subnet: "192.0.2.0/24" } },
  existing: {
    ...existing,
    target: { ...EXISTING.target, bastion },
    cluster: { kind: "rke" },
    proxy: { url: "http://proxy.example.test:3128", ...login },
    registry: { url: "registry.example.test", ...login },
  },
  rke2: { ...existing, cluster: { kind: "rke2" } },
  okd3: { ...existing, cluster: { kind: "okd3", users: [{ name: "ada", admin: true }, { name: "bo" }] } },
  okd: { ...VSPHERE, cluster: { kind: "okd" } },
  addons: { ...existing, cluster: { kind: "rke2", version: "1.31" }, rancher: { version: "2.11" }, charts: [web] },
  folderChart: { ...existing, charts: [{ name: "web", path: "one" }] },
  container: {
    ...existing,
    nodes: named((last) => ({ address: `192.0.2.${last}`, ...(last > 11 && { roles: [] }) })),
    rancher: { install: "docker" },
  },
  spare: {
    ...existing,
    nodes: named((last) => ({ address: `192.0.2.${last}`, ...(last > 12 && { roles: [] }) })),
    rancher: { install: "docker" },
  },
  inLab: { ...existing, register: { lab: "course" } },
  prepared: { ...existing, files: [{ source: "a", target: "/a" }], provision: [{ run: "a.sh" }] },
  byToken: { ...existing, register: { url: "https://rancher.example.test", token: secret("ONE") } },
  byPassword: { ...existing, register: { url: "https://rancher.example.test", ...login } },
};

const sizes = (prefix, lab = "vsphere") => ({
  [`${prefix}.cpus`]: [lab, 8],
  [`${prefix}.memory`]: [lab, "20GiB"],
  [`${prefix}.disk`]: [lab, "200GiB"],
});
const bastionOf = (lab) => ({
  [`${lab} target.bastion.address`]: [lab, "other.example.test"],
  [`${lab} target.bastion.port`]: [lab, 2222],
  [`${lab} target.bastion.user`]: [lab, "bo"],
  [`${lab} target.bastion.keyFile`]: [lab, "key"],
  [`${lab} target.bastion.passphrase`]: [lab, secret("TWO")],
  [`${lab} target.bastion.hostKey`]: [lab, hostKey],
});
const ofTarget = (lab, values) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [`${lab} target.${key}`, [lab, value]]));
const within = (lab, values) => Object.fromEntries(Object.entries(values).map(([key, value]) => [key, [lab, value]]));
const mirror = "https://mirror.example.test";

/** By the edit's class, then by key: a lab, and the key's new value. `[]` is the last item. A key can be in several. */
export const EDITS = {
  refused: {
    name: ["local", "other"],
    upstream: ["vsphere", "vsphere"],
    "local target.kind": ["desktop", "local"],
    "local target.images": ["local", "upstream"],
    "existing target.kind": ["local", { ...existing }],
    "vsphere target.kind": ["local", { ...VSPHERE }],
    "desktop target.kind": ["local", "desktop"],
    ...within("existing", {
      "cluster.kind": "rke2",
      "cluster.version": "1.29",
      "cluster.settings": { network: { plugin: "calico" } },
      "network.pods": "10.44.0.0/16",
      "network.services": "10.45.0.0/16",
    }),
    ...within("okd3", {
      "cluster.appsDomain": "apps.example.test",
      "cluster.apiName": "api.example.test",
      "network.domain": "example.test",
    }),
    ...within("okd", { "cluster.apiVip": "192.0.2.200", "cluster.ingressVip": "192.0.2.201" }),
    "rancher.version": ["addons", "2.10"],
    "nodes[].disks": ["disks", ["8GiB"]],
  },

  /** The target is asked whether the machines are there. */
  lookedUp: ofTarget("vsphere", { server: "other.example.test", datacenter: "DC1" }),

  asks: {
    ...within("vsphere", {
      os: "ubuntu-22.04",
      "nodes[].address": "192.0.2.99",
      "nodes[].mac": "00:50:56:00:00:99",
      "nodes[].roles": [],
      "network.dhcp": true,
      "network.firstAddress": "192.0.2.101",
    }),
    "network.gateway": ["desktop", "192.0.2.3"],
    "network.subnet": ["local", "172.30.0.0/24"],
    ...within("existing", {
      "nodes[].name": "d",
      "nodes[].kubernetesName": "c.example.test",
      "cluster.kind": "none",
      "cluster.byHand": true,
    }),
    ...within("addons", { "charts[].name": "other", "charts[].namespace": "other" }),
    "rancher.runsOn": ["container", "c"],
    "rancher.install": ["spare", "helm"],
    "register.lab": ["inLab", "other"],
    "register.name": ["inLab", "other"],
    "register.url": ["byToken", "https://other.example.test"],
  },

  keeps: {
    ...sizes("size"),
    ...sizes("nodes[].size"),
    ...Object.assign({}, ...["etcd", "controlplane", "worker", "infra"].map((role) => sizes(`size.${role}`))),
    ...ofTarget("local", { "ports.ssh": 2201, "ports.api": 2202, "ports.http": 2203, "ports.https": 2204 }),
    ...ofTarget("existing", { user: "bo", keyFile: "key", passphrase: secret("TWO"), port: 2222 }),
    ...bastionOf("existing"),
    ...bastionOf("vsphere"),
    ...ofTarget("vsphere", {
      ...{ user: "bo", password: secret("TWO"), thumbprint: "AB".repeat(32), caFile: "ca.pem", clone: "full" },
      ...{ cluster: "C1", resourcePool: "pool", datastore: "DS1", network: "Other", folder: "f", template: "t" },
      ...{ overcommit: true, bootTimeoutSeconds: 5, library: "l", antiAffinity: false, tags: { a: "b" } },
      ...{ "endpoints.api": "127.0.0.1:1", "endpoints.http": "127.0.0.1:2", "endpoints.https": "127.0.0.1:3" },
    }),
    ...ofTarget("desktop", {
      ...{ vmrunFile: "vmrun", dhcpFile: "dhcpd.conf", imageUrl: `${mirror}/a.vmdk`, imageFile: "a.vmdk" },
      ...{ imageSha256: "a".repeat(64), overcommit: true, bootTimeoutSeconds: 5 },
    }),
    ...within("vsphere", {
      "network.gateway": "192.0.2.2",
      "network.dns": ["192.0.2.3"],
      "network.ntp": ["192.0.2.4"],
      "network.domain": "example.test",
    }),
    ...within("existing", {
      ...{ version: 1, user: "student", docker: "27.5", manifests: ["a.yaml"] },
      ...{
        "nodes[].internalAddress": "198.51.100.13",
        "nodes[].labels": { a: "b" },
        "nodes[].taints": ["a:NoSchedule"],
      },
      ...{ "nodes[].port": 2222, "nodes[].user": "bo", "nodes[].keyFile": "key", "nodes[].hostKey": hostKey },
      ...{ "cluster.version": "1.31", "cluster.settings": { monitoring: { provider: "none" } }, "cluster.adopt": "s" },
      ...{ "firewall.open": ["8080/tcp"], "preflight.skip": ["clock"] },
      ...{ "gates.image": "busybox", "gates.timeout": "1m", "gates.run": "changes", "gates.skip": ["dns"] },
      ...{ "proxy.url": mirror, "proxy.user": "bo", "proxy.password": secret("TWO"), "proxy.noProxy": ["a.test"] },
      ...{
        "registry.url": "a.test",
        "registry.user": "bo",
        "registry.password": secret("TWO"),
        "registry.caFile": "ca",
      },
      ...{ "mirrors.os": mirror, "mirrors.docker": mirror },
    }),
    ...within("rke2", {
      ...{ "cluster.releaseUrl": mirror, "cluster.offlineFolder": "f", "cluster.images": "pull" },
      ...{ "cluster.architecture": "arm64", "cluster.minimum.cpus": 1 },
      ...{ "cluster.minimum.memory": "1GiB", "cluster.minimum.disk": "9GiB" },
    }),
    ...within("okd3", {
      ...{ "cluster.users[].name": "cy", "cluster.users[].password": secret("TWO"), "cluster.users[].admin": true },
      ...{ "cluster.sources.playbooks": `${mirror}/p.tar.gz`, "cluster.sources.playbooksDigest": "a".repeat(64) },
      ...{ "cluster.sources.ansible": `${mirror}/a.rpm`, "cluster.sources.origin": mirror },
      ...{ "cluster.sources.epel": mirror, "cluster.sources.epelRelease": `${mirror}/e.rpm` },
    }),
    ...within("okd", {
      "cluster.pullSecret": secret("TWO"),
      "cluster.releaseImage": "a.test/okd:1",
      "cluster.helperOs": "rocky-9",
    }),
    ...within("addons", {
      ...{ "rancher.hostname": "r.example.test", "rancher.password": secret("TWO"), "rancher.repository": mirror },
      ...{ "rancher.values": { replicas: 2 }, "rancher.timeout": "9m", "rancher.certManager.version": "1.16.1" },
      ...{ "rancher.certManager.repository": mirror, "rancher.certManager.values": { a: 1 } },
      ...{ "charts[].repository": mirror, "charts[].chart": "other", "charts[].version": "2.0.0" },
      ...{ "charts[].values": { a: 1 }, "charts[].valuesFile": "values.yaml", "charts[].timeout": "9m" },
    }),
    "charts[].path": ["folderChart", "two"],
    ...within("local", {
      "services.storage": false,
      "services.metrics": false,
      "services.networkPolicy": false,
      tools: false,
    }),
    "services.loadBalancer.addresses": ["vsphere", "192.0.2.200-192.0.2.209"],
    ...within("prepared", {
      ...{
        packages: ["git"],
        "files[].source": "b",
        "files[].target": "/b",
        "files[].mode": "600",
        "files[].nodes": ["a"],
      },
      ...{ "provision[].run": "b.sh", "provision[].nodes": ["a"], "provision[].timeout": "1m" },
    }),
    "nodes[].disks": ["disks", ["10GiB", "1GiB"]],
    "imageCache.upstream": ["vsphere", mirror],
    ...within("cached", { "imageCache.user": "bo", "imageCache.token": secret("TWO") }),
    ...within("byToken", { "register.token": secret("TWO"), "register.caChecksum": "a".repeat(64) }),
    ...within("byPassword", { "register.user": "bo", "register.password": secret("TWO") }),
  },
};
