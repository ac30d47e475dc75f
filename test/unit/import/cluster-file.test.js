import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { planFromFile } from "../../../engine/lab/load.js";
import { labFile, refusal } from "../spec/labs.js";
import { importLab, AS_SAVED, CLUSTER, imported, problemsIn, shown } from "./files.js";

const NODE = "nodes:\n  - address: 10.7.0.11\n    user: ubuntu\n    role: [controlplane, etcd, worker]\n";

test("a cluster file becomes a valid lab, with the rest passed through as rke reads it", () => {
  const { lab, gaps } = imported(CLUSTER);
  expect(gaps).toEqual([]);
  expect(lab).toEqual({
    name: "night-school",
    target: { kind: "existing", user: "ubuntu", keyFile: "~/.ssh/lab", bastion: { address: "10.7.0.2", user: "jump" } },
    os: "ubuntu-24.04",
    nodes: [
      { name: "first", address: "10.7.0.11", internalAddress: "10.8.0.11", roles: ["etcd", "controlplane"] },
      { name: "second", address: "10.7.0.12", internalAddress: "10.8.0.12", roles: ["worker"], port: 2222 },
      {
        name: "third",
        address: "10.7.0.13",
        internalAddress: "10.8.0.13",
        roles: ["infra"],
        user: "admin",
        keyFile: "/keys/third",
      },
    ],
    network: { pods: "10.244.0.0/16", services: "10.96.0.0/16" },
    cluster: {
      kind: "rke",
      version: "v1.30.3-rancher1-1",
      settings: {
        services: {
          etcd: { snapshot: false, backup_config: { interval_hours: 6 } },
          "kube-api": { audit_log: { enabled: false } },
          kubelet: { fail_swap_on: true, extra_args: { "max-pods": "250", "cpu-ratio": "1.10", protect: "no" } },
        },
        network: { plugin: "calico", mtu: 1400 },
        ingress: { options: { "use-forwarded-headers": "true" } },
      },
    },
  });
});

test.each([
  ...AS_SAVED,
  ["numbers in quotes", (text) => text.replace(/: (\d+)$/gm, ': "$1"')],
  [
    "empty values",
    (text) => `${text.replaceAll("    role:", "    ssh_key:\n    taints: []\n    role:")}addons: ""\ndns:\n`,
  ],
  ["anchors", (text) => `x-u: &u {user: ubuntu}\n${text.replaceAll("user: ubuntu", "<<: *u")}`],
])("it is the same with %s", (_, save) => {
  expect(imported(save(CLUSTER)).lab).toEqual(imported(CLUSTER).lab);
});

describe("nothing is dropped in silence", () => {
  test.each([
    ["    docker_socket: /run/other.sock", /:5: nodes\[\]\.docker_socket is left out/],
    ["    ssh_cert_path: a.pub", /ssh_cert_path is left out/],
    ["services: {kube_api: {image: a}}", /services\.kube_api is left out.*Did you mean "kube-api"/],
    ["services: {kube-api: {pod_security_policy: true}}", /pod_security_policy is left out/],
    ["services: {kubelet: {cluster_dns_server: 10.43.0.53}}", /cluster_dns_server is left out.*10\.43\.0\.10/],
    ["auth: {strategy: x509}", /auth is left out/],
    ["prefix_path: /opt/rke", /prefix_path is left out/],
    ["restore: {restore: true}", /restore is left out/],
    ["kubernetes_version: v1.20.6-rancher1-1", /v1\.20\.6-rancher1-1 cannot be installed/],
    ["system_images: {kubernetes: 'rancher/hyperkube:v1.17.2-rancher1'}", /system_images is left out/],
    ["kubernetes_version: v1.32.13-rancher1-3", /needs a subscription.*newest 1\.32/],
  ])("%s", (lines, warning) => {
    const { warnings, gaps, lab } = imported(`${NODE}${lines}\n`);
    expect(warnings).toContainEqual(expect.stringMatching(warning));
    expect([gaps, lab.cluster.settings]).toEqual([[], undefined]);
  });

  test("and the same words about many nodes are said once", () => {
    const nodes = [1, 2, 3].map((last) => `- {address: 10.7.0.${last}, user: u, role: [etcd], docker_socket: /a}`);
    expect(imported(`nodes:\n${nodes.join("\n")}`).warnings.filter((text) => text.includes("docker_socket"))).toEqual([
      expect.stringMatching(/:2: .*\(3 places\)$/),
    ]);
  });
});

test("case E's addresses are known for the documentation's", () => {
  const { warnings } = imported(`${NODE}    internal_address: 172.16.22.12\n`);
  expect(warnings).toContainEqual(expect.stringMatching(/:5: 172\.16\.22\.12 is a sample address/));
  expect(imported(NODE).warnings.join()).not.toContain("sample");
});

test.each([
  "    ssh_key: |\n      -----BEGIN RSA PRIVATE KEY-----\n      hunter2\n      -----END RSA PRIVATE KEY-----",
  "private_registries: [{url: r.test, user: u, password: hunter2, is_default: true}]",
  "private_registries: [{url: r.test, user: u, password: hunter2}]",
  "services: {etcd: {backup_config: {s3backupconfig: {access_key: hunter2, secret_key: hunter2}}}}",
  "services: {kubelet: {extra_env: ['HTTP_PROXY=http://me:hunter2@proxy.test', DB_PASSWORD=hunter2]}}",
  "cloud_provider: {name: vsphere, vsphereCloudProvider: {virtual_center: {vc.test: {password: hunter2}}}}",
  "cloud_provider: {name: custom, customCloudProvider: 'password = hunter2'}",
  "addons: |\n  kind: Secret\n  stringData: {a: hunter2}",
])("a secret is never shown, and the lab is valid: %s", (lines) => {
  const result = imported(`${NODE}${lines}\n`);
  expect(shown(result)).not.toContain("hunter2");
  expect(result.warnings).toContainEqual(expect.stringMatching(/:5: .*is not copied/));
  expect(result.gaps).toEqual([]);
});

test.each([
  [NODE.replace("10.7.0.11", "<IP of node 1>"), 2, /placeholder/],
  [NODE.replace("10.7.0.11", "{{ node_ip }}"), 2, /placeholder/],
  [NODE.replace("10.7.0.11", "x.x.x.x"), 2, /placeholder/],
  [NODE.replace("ubuntu", "${USER}"), 3, /placeholder/],
  [NODE.replace("10.7.0.11", "10.7.0.300"), 2, /neither an IPv4 address/],
  [NODE + NODE.slice(7), 5, /10\.7\.0\.11 is a duplicate of the one on line 2/],
  [`${NODE}    user: root\n`, 5, /"user" is a duplicate of the one on line 3/],
  [NODE.replace(/^ +/gm, ""), 3, /"user" has lost its indentation/],
  [`${NODE}services:\netcd:\n  snapshot: true\n`, 6, /"etcd" has lost its indentation: it belongs under "services"/],
  [NODE.replace("    user", "  user"), 3, /not valid YAML/],
  [NODE.replace("ubuntu", "“ubuntu”"), 3, /curly quote/],
  [NODE.replace("worker", "wroker"), 4, /no role "wroker"/],
  [`${NODE}    port: ssh\n`, 5, /no port/],
  [`${NODE}network: canal\n`, 5, /expects a map for network/],
  [`${NODE}password:hunter2: x\n`, 5, /^"password" runs into its value/],
])("%j is refused at line %i", (text, line, message) => {
  expect(problemsIn(text)[0]).toMatchObject({ line, message: expect.stringMatching(message) });
});

test("a file that is too large, or whose aliases multiply, is refused", () => {
  expect(refusal(() => imported(NODE + "#".repeat(10_000_000))).message).toMatch(/10 MB/);
  const levels = [..."bcdefghij"].map((name, index) => `x-${name}: &${name} [${`*${"abcdefghi"[index]},`.repeat(9)}]`);
  expect(problemsIn([NODE, "x-a: &a [1]", ...levels].join("\n"))[0].message).toMatch(/aliases/);
});

test("full names give the domain, and a name for an address is a gap", () => {
  const { lab, gaps } = imported(NODE.replace("10.7.0.11", "Node1.school.test"));
  expect(lab).toMatchObject({ nodes: [{ name: "node1" }], network: { domain: "school.test" } });
  expect(gaps).toEqual([expect.stringMatching(/^nodes\[\]\.address: .*IPv4/)]);
});

test("relative paths follow the lab file to another folder", () => {
  const file = labFile(`${NODE}ssh_key_path: keys/lab\naddons_include: [a.yaml, "https://a.test/b.yaml"]`, "c.yml");
  const { lab } = importLab({ file, folder: join(dirname(file), "labs") });
  expect(lab.target.keyFile).toBe("../keys/lab");
  expect(lab.cluster.settings.addons_include).toEqual(["../a.yaml", "https://a.test/b.yaml"]);
});

describe("Rancher's YAML", () => {
  test("from its editor has no nodes, which is a gap", () => {
    const { lab, warnings, gaps } = imported(`
      name: shop
      docker_root_dir: /data/docker
      enable_network_policy: false
      rancher_kubernetes_engine_config:
        type: rancherKubernetesEngineConfig
        kubernetes_version: v1.25.9-rancher2-1
        authentication: {strategy: "x509|webhook"}
        services: {kube_api: {service_node_port_range: 30000-31000}}`);
    expect(lab).toMatchObject({ name: "shop", os: "ubuntu-22.04", nodes: [] });
    expect(lab.cluster.settings).toEqual({ services: { "kube-api": { service_node_port_range: "30000-31000" } } });
    expect(warnings).toContainEqual(expect.stringMatching(/:3: .*left out: docker_root_dir\.$/));
    expect(gaps).toEqual([expect.stringMatching(/^nodes: /)]);
  });

  test("from its API has them, in its own spelling", () => {
    const text = (address) => `
      spec: {rancherKubernetesEngineConfig: {}}
      status:
        appliedSpec:
          displayName: shop
          rancherKubernetesEngineConfig:
            services: {kubeController: {clusterCidr: 10.9.0.0/16, extraArgs: {nodeMonitor: 2s}}}
            nodes:
              - {address: 10.7.0.11, hostnameOverride: a, user: root, role: [etcd, controlplane, worker],
                 internalAddress: ${address}}`;
    expect(imported(text("10.8.0.11")).lab).toMatchObject({
      name: "shop",
      nodes: [{ name: "a", internalAddress: "10.8.0.11" }],
      network: { pods: "10.9.0.0/16" },
      cluster: { settings: { services: { "kube-controller": { extra_args: { nodeMonitor: "2s" } } } } },
    });
    expect(problemsIn(text("10.8.0"))).toMatchObject([{ line: 10 }]);
  });
});

test("other verbs point to import, and import refuses what it does not know", () => {
  expect(refusal(() => planFromFile(labFile(CLUSTER)))).toMatchObject({
    code: "lab.foreign",
    fix: expect.stringContaining("labwright import"),
  });
  for (const text of ["", "name: demo\nnodes: 3", "a: 1", "words"])
    expect(refusal(() => imported(text)).code).toBe("import.unknown-format");
});
