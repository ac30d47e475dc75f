// Files as they turn up in reports, each of which was once misread.
import { describe, expect, test } from "vitest";
import { plannedSettings } from "../../../engine/distros/rke/cluster-file.js";
import { planFromFile } from "../../../engine/lab/load.js";
import { planForeignFile } from "../../../engine/import/foreign-lab.js";
import { testContext } from "../../support/context.js";
import { labFile, planOf, problemsOf, refusal } from "../spec/labs.js";
import { imported, shown } from "./files.js";

const ONE = "nodes:\n  - {address: 10.7.0.1, user: lab, role: [controlplane, etcd, worker]}\n";
const indented = (text) => text.replace(/^/gm, "  ");
const pod = (container) =>
  `addons: |\n${indented(`kind: Pod\nspec:\n  containers:\n    - {name: db, image: db, ${container}}`)}`;
const OKD = "[masters]\n10.7.0.1\n[nodes]\n10.7.0.1\n10.7.0.2\n[all:vars]\n";

describe("a secret appears nowhere", () => {
  test.each(
    Object.entries({
      "a variable of a pod": ONE + pod("env: [{name: POSTGRES_PASSWORD, value: hush-7c41e9}]"),
      "a variable under any name": ONE + pod("env: [{value: hush-7c41e9, name: DB}]"),
      "an argument after its flag": ONE + pod("args: [--db-password, hush-7c41e9]"),
      "a command line": ONE + pod('command: [sh, -c, "redis-server --requirepass hush-7c41e9"]'),
      "a header of a probe":
        ONE + pod("readinessProbe: {httpGet: {httpHeaders: [{name: X-Api-Key, value: hush-7c41e9}]}}"),
      "a ConfigMap": `${ONE}addons: '{"kind": "ConfigMap", "data": {"db": "hush-7c41e9"}}'`,
      "a Secret in JSON": `${ONE}addons: '{"kind":"Secret","stringData":{"a":"hush-7c41e9"}}'`,
      "the ingress controller's variables": `${ONE}ingress: {extra_envs: [{name: LICENSE_KEY, value: hush-7c41e9}]}`,
      "a service's variables": `${ONE}services: {kubelet: {extra_env: [API_KEY=hush-7c41e9]}}`,
      "a URL's query": `${ONE}addons_include: ["https://git.example.test/a.yaml?private_token=hush-7c41e9"]`,
      "a URL's login": `${ONE}addons_include: ["https://hush-7c41e9@git.example.test/a.yaml"]`,
      "a second place": `${ONE}private_registries: [{url: a.test, password: hush-7c41e9}]\ndns: {options: {a: hush-7c41e9}}`,
      "a label": ONE.replace("role:", "labels: {join-token: hush-7c41e9}, role:"),
      "our own keys": `${ONE}x-labwright: {proxy: "http://ada:hush-7c41e9@proxy.example.test"}`,
      "an inventory's list": `${OKD}openshift_master_session_auth_secrets=['hush-7c41e9']`,
      "an inventory's options": `${OKD}openshift_docker_options='--log-opt splunk-token=hush-7c41e9'`,
      "RKE2's token":
        "[rke2_servers]\n10.7.0.1\n[all:vars]\nrke2_token=hush-7c41e9\nrke2_config={'etcd-s3-secret-key': 'hush-7c41e9'}",
    }),
  )("in %s", (_, text) => {
    const result = imported(text);
    expect(shown(result)).not.toContain("hush-");
    expect(result.warnings.join("\n")).toMatch(/secret|left out/);
  });

  test("and manifests that are not copied stay under their key", () => {
    const { settings } = imported(ONE + pod("args: [--db-password, hush-7c41e9]")).lab.cluster;
    expect(settings).toEqual({ addons: { file: "secret-addons.yaml" } });
  });

  test("and a manifest without one is copied", () => {
    const { lab } = imported(ONE + pod('args: [--port, "80"], env: [{name: DEBUG, value: "true"}], volumeMounts: []'));
    expect(lab.cluster.settings.addons).toContain("DEBUG");
  });
});

describe("what the new version refuses is named", () => {
  test.each([
    ["kube-api", "feature-gates: VolumeSnapshotDataSource=true", "feature gate VolumeSnapshotDataSource"],
    ["kubelet", 'feature-gates: "RotateKubeletServerCertificate=true, TTLAfterFinished=true"', "gate TTLAfterFinished"],
    ["kube-api", "enable-admission-plugins: 'NodeRestriction,PodSecurityPolicy'", "plugin PodSecurityPolicy"],
    ["kubelet", "network-plugin: cni", "flag network-plugin"],
    ["kube-controller", "pod-eviction-timeout: 30s", "flag pod-eviction-timeout"],
  ])("%s with %s", (service, flag, named) => {
    const { lab, gaps } = imported(
      `${ONE}kubernetes_version: v1.15.2-rancher1-1\nservices: {${service}: {extra_args: {${flag}}}}`,
    );
    expect(gaps).toEqual([expect.stringContaining(named)]);
    expect(problemsOf(lab)).toMatchObject([{ message: expect.stringContaining(named) }]);
  });

  test("only from the version that has dropped it, and for RKE2 too", () => {
    const target = { target: "existing", os: "ubuntu-22.04", nodes: [{ address: "10.7.0.1" }] };
    const settings = { services: { "kube-controller": { extra_args: { "pod-eviction-timeout": "30s" } } } };
    expect(planOf({ ...target, cluster: { version: "1.26", settings } }).cluster.settings).toEqual(settings);
    const cluster = { kind: "rke2", settings: { "kubelet-arg": ["--feature-gates=EphemeralContainers=true"] } };
    expect(problemsOf({ ...target, cluster })).toMatchObject([{ path: "cluster.settings.kubelet-arg" }]);
  });
});

describe("ranges in flags", () => {
  const services = `services:
    kube-api: {extra_args: {service-cluster-ip-range: 10.96.0.0/24}}
    kube-controller: {cluster_cidr: 10.42.0.0/16, extra_args: {cluster-cidr: 10.244.0.0/16, v: "2"}}
    kubelet: {cluster_dns_server: 10.96.0.10, extra_args: {cluster-dns: 10.96.0.10, cluster-domain: k.test}}`;

  test("become the lab's", () => {
    const { lab, gaps, warnings } = imported(ONE + services);
    expect([lab.network, gaps]).toEqual([{ pods: "10.244.0.0/16", services: "10.96.0.0/24" }, []]);
    expect(lab.cluster.settings).toEqual({
      services: { "kube-controller": { extra_args: { v: "2" } }, kubelet: { cluster_domain: "k.test" } },
    });
    expect(warnings.join()).not.toContain("left out");
    expect(plannedSettings(planOf(lab)).services.kubelet.cluster_dns_server).toBe("10.96.0.10");
  });

  test("are refused in a lab file that says otherwise", () => {
    const settings = { services: { kubeproxy: { extra_args: { "cluster-cidr": "10.244.0.0/16" } } } };
    expect(problemsOf({ cluster: { settings } })).toMatchObject([{ fix: expect.stringContaining("network.pods") }]);
  });
});

describe("labels and taints", () => {
  test("are kept, reach rke, and place the ingress controller", () => {
    const second = "{address: 10.7.0.2, user: lab, role: [worker], labels: {app: ingress, gpu: true, rack: 1.10, e: }";
    const taints = "taints: [{key: role, value: db, effect: NoSchedule}, {key: a, effect: NoExecute}]";
    const { lab, gaps } = imported(`${ONE}  - ${second}, ${taints}}\ningress: {node_selector: {app: ingress}}`);
    const labels = { app: "ingress", gpu: "true", rack: "1.10", e: "" };
    expect([lab.nodes[1], gaps]).toMatchObject([{ labels, taints: ["role=db:NoSchedule", "a:NoExecute"] }, []]);
    const plan = planOf(lab);
    expect(plan.nodes.map(({ ingress }) => ingress)).toEqual([false, true]);
    expect(plannedSettings(plan).nodes[1]).toMatchObject({
      labels,
      taints: [
        { key: "role", value: "db", effect: "NoSchedule" },
        { key: "a", effect: "NoExecute" },
      ],
    });
  });

  test("are text in a lab file, however YAML reads them", () => {
    const { nodes } = planFromFile(labFile("name: a\nnodes:\n  - labels: {gpu: true, rack: 1.10, e: }"));
    expect(nodes[0].labels).toEqual({ gpu: "true", rack: "1.10", e: "" });
  });

  test.each([
    [{ labels: { "a b": "c" } }, "nodes[0].labels.a b"],
    [{ labels: { a: "b c" } }, "nodes[0].labels.a"],
    [{ taints: ["role=db"] }, "nodes[0].taints[0]"],
    [{ taints: ["a=1:NoSchedule", "a=2:NoSchedule"] }, "nodes[0].taints[1]"],
  ])("%j is refused", (node, path) => expect(problemsOf({ nodes: [node] })).toMatchObject([{ path }]));

  test("keep RKE2's ingress controller off a node, but not off all", () => {
    const tainted = { taints: ["role=db:NoSchedule"] };
    expect(planOf({ cluster: "rke2", nodes: [tainted, {}] }).nodes.map(({ ingress }) => ingress)).toEqual([
      false,
      true,
    ]);
    expect(problemsOf({ cluster: "rke2", nodes: [tainted] })).toMatchObject([{ path: "nodes[0].taints" }]);
  });
});

test.each(["openshift_public_ip", "openshift_ip", "openshift_hostname"])("a group's %s is no host's own", (name) => {
  const { lab, gaps, warnings } = imported(
    `[masters]\nm.lab.test\n[nodes]\nm.lab.test\nw.lab.test\n[all:vars]\n${name}=10.7.0.50`,
  );
  expect(lab.nodes).toMatchObject([
    { name: "m", address: "m.lab.test" },
    { name: "w", address: "w.lab.test" },
  ]);
  expect(gaps.join()).toMatch(/nodes\[\]\.address.*2 places/);
  expect(warnings.join()).toContain(`:7: ${name} is left out`);
});

describe("the doctor reads what rke reads, and warns", () => {
  test.each([
    ["a key twice", "private_registries: []\nprivate_registries: [{url: a.test}]", /:4: .*duplicate/],
    ["a second document", "---\nkind: Pod", /:3: .*second YAML document/],
    ["lost indentation", "ingress:\nprovider: none", /:4: .*lost its indentation/],
    ["a placeholder", "private_registries: [{url: a.test, user: u, password: <yours>}]", /:3: .*placeholder/],
    ["an old feature gate", "services: {kubelet: {extra_args: {feature-gates: PodPriority=true}}}", /^$/],
  ])("%s", async (_, text, warning) => {
    const context = testContext();
    const { plan } = await planForeignFile(labFile(ONE + text), context);
    expect(plan.nodes).toMatchObject([{ address: "10.7.0.1" }]);
    expect(context.events.map((event) => event.text).join()).toMatch(warning);
  });

  test("a map that stands twice is read as one", async () => {
    const twice =
      "services: {kube-controller: {cluster_cidr: 10.50.0.0/16}}\nservices: {kube-api: {service_cluster_ip_range: 10.51.0.0/16}}";
    const { plan } = await planForeignFile(labFile(ONE + twice), testContext());
    expect(plan.network).toMatchObject({ pods: "10.50.0.0/16", services: "10.51.0.0/16" });
  });
});

describe("an inventory of RKE2", () => {
  const [SERVER, AGENT] = [["etcd", "controlplane", "worker"], ["worker"]];

  test.each([
    "[rke2_servers]\n10.7.0.1\n[rke2_agents]\n10.7.0.2\n",
    "[masters]\na ansible_host=10.7.0.1 rke2_type=server\n[workers]\nb ansible_host=10.7.0.2 rke2_type=agent\n",
    "rke2_cluster:\n  children:\n    rke2_servers: {hosts: {10.7.0.1: }}\n    rke2_agents: {hosts: {10.7.0.2: }}\n",
  ])("%# gives a server and an agent", (text) => {
    const { lab, gaps } = imported(text);
    expect([lab.cluster, gaps]).toEqual([{ kind: "rke2" }, []]);
    expect(lab.nodes).toMatchObject([
      { address: "10.7.0.1", roles: SERVER },
      { address: "10.7.0.2", roles: AGENT },
    ]);
  });

  test("gives its version, ranges, settings, labels and taints, and names what it leaves", () => {
    const { lab, gaps, warnings } = imported(`
      all:
        vars: {ansible_user: ada, rke2_install_version: v1.31.4+rke2r1, rke2_add_iptables_rules: true}
        children:
          rke2_servers:
            vars:
              group_rke2_config: {cni: [cilium], cluster-cidr: 10.50.0.0/16, node-taint: ["CriticalAddonsOnly=true:NoExecute"]}
            hosts: {10.7.0.1: }
          rke2_agents:
            hosts:
              10.7.0.2: {host_rke2_config: {node-ip: 10.8.0.2, node-label: [tier=web]}}
              10.7.0.3: {node_taints: ["role=db:NoSchedule"]}`);
    expect(gaps).toEqual([]);
    expect(lab).toMatchObject({
      target: { user: "ada" },
      network: { pods: "10.50.0.0/16" },
      cluster: { version: "v1.31.4+rke2r1", settings: { cni: ["cilium"] } },
      nodes: [
        { roles: ["etcd", "controlplane"] },
        { internalAddress: "10.8.0.2", labels: { tier: "web" } },
        { taints: ["role=db:NoSchedule"] },
      ],
    });
    expect(warnings.join()).toContain("rke2_add_iptables_rules is left out");
  });
});

test.each(
  Object.entries({
    Vagrantfile:
      'Vagrant.configure("2") do |c|\n  c.vm.define "a" do |n|\n    n.vm.network "private_network", ip: "10.7.0.1"\n  end\nend\n',
    Terraform: 'resource "rke_cluster" "a" {\n  nodes {\n    address = "10.7.0.1"\n    role = ["etcd"]\n  }\n}\n',
    TOML: '[package]\nname = "a"\nauthors = [\n  "b",\n]\n',
    "Docker Compose": "services:\n  web:\n    image: nginx\n",
    "kind's cluster": "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\nnodes:\n  - role: control-plane\n",
    Kubespray: "[kube_control_plane]\n10.7.0.1\n[etcd]\n10.7.0.1\n[kube_node]\n10.7.0.2\n",
    "any inventory": "[web]\na ansible_host=10.7.0.1\n",
  }),
)("%s is refused in one line", (_, text) => {
  const { code, problems } = refusal(() => imported(text));
  expect([code, problems]).toEqual(["import.unknown-format", undefined]);
});
