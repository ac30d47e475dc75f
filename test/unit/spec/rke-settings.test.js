import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { requireAddonFiles } from "../../../engine/distros/rke/addon-files.js";
import { EXISTING, expectOnly, planOf, problemsOf } from "./labs.js";

const label = ({ protocol, port, lastPort, on, from }) =>
  `${port ? `${port}${lastPort ? `-${lastPort}` : ""}/` : ""}${protocol} on ${on} from ${from}`;
const portsOf = (settings, rest) =>
  planOf({ ...EXISTING, cluster: { version: "1.29", settings }, ...rest }).ports.map(label);

describe("the port table", () => {
  const usual = portsOf({});

  test("is RKE's, and keeps etcd from the workers", () => {
    expect(usual).toEqual([
      "22/tcp on nodes from anywhere",
      "6443/tcp on controlplane from anywhere",
      "2379/tcp on etcd from etcd,controlplane",
      "2380/tcp on etcd from etcd",
      "10250/tcp on nodes from nodes",
      "8472/udp on nodes from nodes",
      "80/tcp on ingress from anywhere",
      "443/tcp on ingress from anywhere",
      "30000-32767/tcp on nodes from anywhere",
      "30000-32767/udp on nodes from anywhere",
      "any on nodes from pods",
    ]);
  });

  test.each([
    [{ network: { plugin: "flannel", options: { flannel_backend_port: 4789 } } }, ["4789/udp"], ["8472/udp"]],
    [{ network: { plugin: "flannel", options: { canal_flannel_backend_port: 4789 } } }, [], []],
    [{ network: { options: { canal_flannel_backend_type: "host-gw" } } }, [], ["8472/udp"]],
    [{ network: { plugin: "calico" } }, ["179/tcp", "ipip"], ["8472/udp"]],
    [{ network: { plugin: "weave" } }, ["6783/tcp", "6783-6784/udp"], ["8472/udp"]],
    [{ network: { plugin: "none" } }, [], ["8472/udp"]],
    [{ ingress: { http_port: 8080 } }, ["8080/tcp"], ["80/tcp"]],
    [{ ingress: { network_mode: "hostNetwork" } }, ["8443/tcp"], []],
    [
      { services: { "kube-api": { service_node_port_range: "20000-20100" } } },
      ["20000-20100/tcp", "20000-20100/udp"],
      ["30000-32767/tcp", "30000-32767/udp"],
    ],
  ])("follows %j", (settings, added, removed) => {
    const ports = portsOf(settings);
    const only = (one, other) => one.filter((rule) => !other.includes(rule)).map((rule) => rule.split(" ")[0]);
    expect({ added: only(ports, usual), removed: only(usual, ports) }).toEqual({ added, removed });
  });

  test("ends with the user's openings", () => {
    const ports = portsOf({}, { firewall: { open: [8080, "8080/tcp", "9000-9100/udp"] } });
    expect(ports.slice(usual.length)).toEqual([
      "8080/tcp on nodes from anywhere",
      "9000-9100/udp on nodes from anywhere",
    ]);
  });
});

test.each([
  [{ addon_job_timout: 90 }, "addon_job_timout", /Did you mean "addon_job_timeout"/],
  [{ services: { kube_api: {} } }, "services.kube_api", /Did you mean "kube-api"/],
  [{ network: "calico" }, "network", /map/],
  [{ nodes: [] }, "nodes", /lab file's nodes/],
  [{ kubernetes_version: "v1.30.3-rancher1-1" }, "kubernetes_version", /cluster\.version/],
  [{ prefix_path: "/opt/rke" }, "prefix_path", /Remove it/],
  [{ bastion_host: {} }, "bastion_host", /target\.bastion/],
  [
    { services: { "kube-controller": { cluster_cidr: "10.0.0.0/16" } } },
    "services.kube-controller.cluster_cidr",
    /network\.pods/,
  ],
  [
    { services: { kubelet: { cluster_dns_server: "10.0.0.10" } } },
    "services.kubelet.cluster_dns_server",
    /network\.services/,
  ],
  [{ network: { plugin: "flanel" } }, "network.plugin", /Did you mean "flannel"/],
  [{ network: { plugin: "weave" } }, "network.plugin", /no Weave/],
  [{ ingress: { https_port: "tls" } }, "ingress.https_port", /443/],
  [{ addons: [{ kind: "Namespace" }] }, "addons", /text/],
  [{ addons_include: "app.yaml" }, "addons_include", /list/],
])("the setting %j is refused", (settings, path, pattern) => {
  expectOnly(problemsOf({ ...EXISTING, cluster: { settings } }), `cluster.settings.${path}`, pattern);
});

test("`addons` may be a secret, unless that would displace the target's", () => {
  const cluster = { settings: { addons: { env: "ADDONS" } } };
  expect(planOf({ ...EXISTING, cluster }).cluster.settings.addons).toEqual({ env: "ADDONS" });
  expect(() => planOf({ cluster })).toThrow("cannot be a secret on this target");
});

test("a missing file of addons_include is refused, and a URL is left to rke", () => {
  const present = [fileURLToPath(import.meta.url), "https://example.test/a.yaml"];
  expect(() => requireAddonFiles({ addons_include: present })).not.toThrow();
  expect(() => requireAddonFiles({ addons_include: [...present, "absent.yaml"] })).toThrow("names absent.yaml,");
});

test("the user's settings go over the target's, and add to its add-ons and mounts", () => {
  const supplied = planOf({}).cluster.settings;
  const own = {
    addons: "---\nkind: Namespace\n",
    dns: { upstreamnameservers: [] },
    services: { kubelet: { extra_args: { "max-pods": 20 }, extra_binds: ["/a:/a"] } },
  };
  const { settings } = planOf({ cluster: { settings: own } }).cluster;
  const kinds = (text) => parseAllDocuments(text).map((document) => document.get("kind"));
  expect(kinds(settings.addons)).toEqual([...kinds(supplied.addons), "Namespace"]);
  expect(settings.dns).toEqual({ ...supplied.dns, upstreamnameservers: [] });
  expect(settings.services.kubelet).toMatchObject({
    extra_args: { ...supplied.services.kubelet.extra_args, "max-pods": 20 },
    extra_binds: [...supplied.services.kubelet.extra_binds, "/a:/a"],
  });
  expect(settings.system_images).toEqual(supplied.system_images);
});
