import { describe, expect, test } from "vitest";
import { obstacleBetween } from "../../../engine/lifecycle/changes.js";
import { EXISTING, expectOnly, problemsOf } from "../spec/labs.js";
import { planFor, problemsFor } from "./labs.js";

const withRoles = (...all) => ({ nodes: all.map((roles) => ({ roles: roles.split(" ") })) });
const setting = (settings) => ({ cluster: { settings } });
const provider = (kind) => setting({ openshift_master_identity_providers: [{ name: "other", kind }] });

describe("okd3", () => {
  test("three nodes are a master, an infra node and a compute node on CentOS 7", () => {
    const { nodes, os, docker, cluster } = planFor("okd3");
    expect(nodes.map(({ roles }) => roles)).toEqual([["etcd", "controlplane"], ["infra"], ["worker"]]);
    expect([os, docker]).toEqual(["centos-7", "1.13.1"]);
    expect(cluster.openshift.appsDomain).toBe(`apps-${nodes[1].address.replaceAll(".", "-")}.nip.io`);
  });

  test.for([
    ["no infra node", withRoles("etcd controlplane", "worker"), "nodes", /role infra/],
    ["no etcd", withRoles("controlplane", "infra", "worker"), "nodes", /etcd/],
    ["etcd off the masters", withRoles("controlplane", "etcd infra", "worker"), "nodes[1].roles", /only on masters/],
    ["Ubuntu", { os: "ubuntu-24.04" }, "os", /Use centos-7/],
    ["a small node", { size: { memory: "4GiB" } }, "size.memory", /cluster\.minimum/],
    ["pods on Docker's bridge", { network: { pods: "172.16.0.0/15" } }, "network.pods", /Docker's bridge/],
    ["pods on the nodes' subnet", { network: { pods: "192.0.0.0/16" } }, /network/, /overlaps/],
    ["too few pod addresses", { network: { pods: "10.128.0.0/22" } }, "network.pods", /larger range/],
    ["a wildcard domain", { network: { domain: "192.0.2.11.nip.io" } }, "network.domain", /Every name/],
    ["no admin", { cluster: { users: [{ name: "ada" }] } }, "cluster.users", /admin: true/],
    ["a colon in a name", { cluster: { users: [{ name: "a:b", admin: true }] } }, "cluster.users[0].name", /letters/],
    ["allow-all", provider("AllowAllPasswordIdentityProvider"), /providers\[0\]\.kind/, /lets anyone in/],
    ["a variable of 3.9", setting({ openshift_node_labels: "a" }), /openshift_node_labels/, /earlier version/],
    ["a planned variable", setting({ openshift_portal_net: "a" }), /openshift_portal_net/, /network\.services/],
    ["a key of okd", { cluster: { apiVip: "192.0.2.9" } }, "cluster.apiVip", /It is for okd/],
  ])("refuses %s", ([, changes, path, words]) => {
    expectOnly(problemsFor("okd3", changes), path instanceof RegExp ? expect.stringMatching(path) : path, words);
  });

  test("refuses the local target", () => {
    expectOnly(
      problemsOf({ target: "local", cluster: "okd3" }),
      expect.stringMatching(/^cluster/),
      /no images for okd3/,
    );
  });

  test("takes small nodes once the minimum is lowered", () => {
    const { nodes } = planFor("okd3", { size: { memory: "4GiB" }, cluster: { minimum: { memory: "4GiB" } } });
    expect(nodes.map(({ size }) => size.memoryMiB)).toEqual([4096, 4096, 4096]);
  });

  test("can gain a node, and cannot change its apps domain", () => {
    const old = planFor("okd3");
    expect(obstacleBetween(old, planFor("okd3", { nodes: 4 }))).toBeUndefined();
    expect(obstacleBetween(old, planFor("okd3", { cluster: { appsDomain: "a.test" } }))).toMatch(/appsDomain/);
  });
});

describe("okd", () => {
  const vips = (apiVip, ingressVip) => ({ cluster: { apiVip, ingressVip } });

  test.for([
    ["a nip.io domain", { network: { domain: "192.0.2.9.nip.io" } }, "network.domain", /refuses/],
    ["an sslip.io domain", { network: { domain: "192-0-2-9.sslip.io" } }, "network.domain", /refuses/],
    ["equal VIPs", vips("192.0.2.9", "192.0.2.9"), "cluster.ingressVip", /the API's VIP/],
    ["a VIP outside the subnet", vips("198.51.100.9", "192.0.2.9"), "cluster.apiVip", /192\.0\.2\.0\/24/],
    ["the gateway as a VIP", vips("192.0.2.1", "192.0.2.9"), "cluster.apiVip", /the gateway/],
    ["services inside the pods", { network: { services: "10.129.0.0/16" } }, /network/, /overlaps/],
    ["pods on OVN's own range", { network: { pods: "100.64.0.0/14" } }, "network.pods", /OVN's join/],
    ["five nodes", { nodes: 5 }, "nodes", /compact/],
    ["Ubuntu", { os: "ubuntu-24.04" }, "os", /Use scos/],
    ["a small node", { size: { cpus: 4 } }, "size.cpus", /cluster\.minimum/],
    ["less than the installer takes", { cluster: { minimum: { cpus: 2 } } }, "cluster.minimum.cpus", /at least 4/],
    ["4.18", { cluster: { version: "4.18" } }, "cluster.version", /4\.19/],
    ["a planned field", setting({ installConfig: { baseDomain: "a.test" } }), /baseDomain/, /network\.domain/],
  ])("refuses %s", ([, changes, path, words]) => {
    expectOnly(problemsFor("okd", changes), path instanceof RegExp ? expect.stringMatching(path) : path, words);
  });

  test("refuses a target that cannot boot an ISO", () => {
    const nodes = [11, 12, 13].map((last) => ({ address: `192.0.2.${last}` }));
    expectOnly(problemsOf({ ...EXISTING, nodes, cluster: "okd" }), expect.stringMatching(/^cluster/), /vsphere target/);
  });

  test.for(["4.19", "4.22", "5.0", "5.1.0-okd-scos.ec.2"])("takes %s", (version) => {
    expect(planFor("okd", { cluster: { version } }).cluster.release).toMatch(new RegExp(`^${version}`));
  });

  test("another distro cannot have its system", () => {
    expectOnly(problemsFor("rke", { os: "scos" }), "os", /only with a cluster of okd/);
  });
});
