// Under Pulumi's mocks. Neither upstream plugin runs.
import { gunzipSync } from "node:zlib";
import * as pulumi from "@pulumi/pulumi";
import { afterEach, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { Lab } from "../../../components/index.js";
import { holdsSecret, unwrapSecrets } from "../../../components/secret-values.js";
import { deploymentOf } from "../../../components/state/deployment.js";
import { connectionOf } from "../../../components/upstream/index.js";
import { refuseImpossibleChange } from "../../../engine/lifecycle/changes.js";
import { EXISTING, expectOnly, planOf, problemsOf, VSPHERE } from "../spec/labs.js";

const [VM, CLUSTER] = ["vsphere:index/virtualMachine:VirtualMachine", "rke:index/cluster:Cluster"];
const [SETUP, GATES] = ["labwright:index:NodeSetup", "labwright:index:Gates"];
const pem = (name) => ({ certificatePEM: `${name} certificate`, keyPEM: `${name} key` });
const RKE_STATE = JSON.stringify({
  desiredState: { certificatesBundle: { "kube-ca": pem("ca"), "kube-admin": pem("admin") } },
});
const TEMPLATE = {
  guestId: "ubuntu64Guest",
  firmware: "efi",
  scsiType: "lsilogic",
  vappTransports: ["iso"],
  disks: [{ size: 10, thinProvisioned: true, eagerlyScrub: false }],
};
const BASTION = { host: "jump.test", port: 2200, user: "jump", hostKey: "ssh-ed25519 JUMP" };
const preparedOf = ({ name, address }) => ({
  name,
  login: { host: address, port: 22, user: "lab", privateKey: { value: `key of ${name}` }, hostKey: "ssh-ed25519 AAAA" },
  bastion: BASTION,
});

afterEach(() => vi.unstubAllEnvs());

/** In the order in which they are registered, each with the options that Pulumi is given. */
async function resourcesOf(args) {
  vi.stubEnv("VSPHERE_PASSWORD", "hunter2");
  const [resources, options] = [[], new Map()];
  const newResource = (resource) => {
    if (resource.custom)
      resources.push({ ...resource, ...options.get(resource.type), plain: unwrapSecrets(resource.inputs) });
    const prepared = unwrapSecrets(resource.inputs).plan?.nodes.map(preparedOf);
    const outputs = { seed: "seed", site: { endpoints: {} }, machine: {}, prepared, results: [], rkeState: RKE_STATE };
    return { id: `id of ${resource.name}`, state: { ...resource.inputs, ...outputs } };
  };
  const call = ({ token, inputs }) => ({
    ...TEMPLATE,
    id: `${token.split(":")[2]} ${inputs.name}`,
    resourcePoolId: "pool",
  });
  await pulumi.runtime.setMocks({ newResource, call }, "labs", "dev");
  new Lab(
    "demo",
    { name: "demo", ...args },
    { transformations: [({ type, opts }) => void options.set(type, { opts })] },
  );
  await pulumi.runtime.waitForRPCs();
  const all = (type) => resources.filter((resource) => resource.type === type);
  return { all, types: resources.map(({ type }) => type) };
}

test("upstream: vsphere registers a VM for each node of the plan, before our baseline and gates", async () => {
  const args = { ...VSPHERE, upstream: "vsphere", nodes: 2, size: { cpus: 3, memory: "6GiB" } };
  const { all, types } = await resourcesOf(args);
  expect(types.filter((type) => /Scope|Site|:Machine$/.test(type))).toEqual([]);
  expect(types.lastIndexOf(VM)).toBeLessThan(types.indexOf(SETUP));
  expect(types.at(-1)).toBe(GATES);

  const [provider] = all("pulumi:providers:vsphere");
  expect(provider.plain).toEqual({
    vsphereServer: "vcenter.example.test",
    user: "lab@vsphere.local",
    password: "hunter2",
  });
  const vm = all(VM).find(({ name }) => name === "demo/demo-2");
  expect([provider.inputs.password, vm.inputs.extraConfig].map(holdsSecret)).toEqual([true, true]);
  expect(vm.opts).toMatchObject({
    version: "4.17.0",
    deleteBeforeReplace: true,
    ignoreChanges: ["extraConfig", "clone"],
  });
  const macAddress = "00:50:56:00:02:0c";
  expect(vm.plain).toMatchObject({
    ...{ name: "demo-2", numCpus: 3, memory: 6144, guestId: "ubuntu64Guest", firmware: "efi", scsiType: "lsilogic" },
    ...{ resourcePoolId: "pool", datastoreId: "getDatastore LocalDS_0", waitForGuestNetTimeout: 0 },
    disks: [{ label: "disk0", size: 40, thinProvisioned: true }],
    cdroms: [{ clientDevice: true }],
    clone: { templateUuid: "getVirtualMachine ubuntu-24.04", linkedClone: false },
    networkInterfaces: [{ networkId: "getNetwork VM Network", useStaticMac: true, macAddress }],
  });

  const read = (name) => parse(gunzipSync(Buffer.from(vm.plain.extraConfig[`guestinfo.${name}`], "base64")).toString());
  expect(read("metadata").network.ethernets.eth0).toMatchObject({
    match: { macaddress: macAddress },
    addresses: ["192.0.2.12/24"],
  });
  expect(all(SETUP)[0].plain.machines[1]).toMatchObject({
    instanceId: "id of demo/demo-2",
    login: {
      host: "192.0.2.12",
      user: read("userdata").users[0].name,
      hostKey: read("userdata").ssh_keys.ed25519_public,
    },
  });
});

test("upstream: rke registers the plan's cluster between our baseline and gates", async () => {
  const nodes = [
    { name: "a", address: "192.0.2.11" },
    { name: "b", address: "192.0.2.12", roles: ["infra"] },
  ];
  const { all, types } = await resourcesOf({ ...EXISTING, nodes, upstream: "rke", network: { pods: "10.50.0.0/16" } });
  expect(types.filter((type) => /Installation|Cluster|NodeSetup|Gates/.test(type))).toEqual([SETUP, CLUSTER, GATES]);
  const [{ plain, inputs, opts }] = all(CLUSTER);
  expect(opts.version).toBe("3.6.0");
  expect(plain).toMatchObject({
    kubernetesVersion: "v1.30.6-rancher1-1",
    enableCriDockerd: true,
    nodes: [
      {
        address: "192.0.2.11",
        hostnameOverride: "a",
        roles: ["etcd", "controlplane", "worker"],
        user: "lab",
        port: "22",
      },
      { roles: ["worker"], labels: { "node-role.kubernetes.io/infra": "true" }, sshKey: "key of b\n" },
    ],
    bastionHost: { address: "jump.test", port: "2200", user: "jump", sshAgentAuth: true },
  });
  expect(parse(plain.clusterYaml).services["kube-controller"].cluster_cidr).toBe("10.50.0.0/16");
  expect(plain.clusterYaml).not.toContain("key of");
  expect([inputs.nodes, inputs.clusterYaml].map(holdsSecret)).toEqual([true, true]);
  expect(all(GATES)[0].plain.kubeconfig).toContain(btoa("admin key"));
});

test("both can be swapped at once", async () => {
  const { types } = await resourcesOf({ ...VSPHERE, nodes: 1, upstream: ["rke", "vsphere"] });
  expect(types.filter((type) => !type.startsWith("pulumi:"))).toEqual([
    "labwright:index:Keys",
    VM,
    SETUP,
    CLUSTER,
    GATES,
  ]);
});

test("the verbs find such a lab in its state, and tell its resources from others", () => {
  const plan = planOf({ ...EXISTING, upstream: "rke" });
  const resource = (parents, type, name, outputs) => ({
    urn: `urn:pulumi:dev::labs::${parents}${type}::${name}`,
    type,
    custom: true,
    outputs,
  });
  const resources = [
    resource("", SETUP, "demo", { plan, machines: [], prepared: plan.nodes.map(preparedOf) }),
    resource("", CLUSTER, "demo", { rkeState: "{}" }),
    resource("labwright:index:Lab$labwright:upstream:Cluster$", CLUSTER, "demo", { rkeState: RKE_STATE }),
  ];
  const { installation, foreign } = deploymentOf("demo", { deployment: { resources } });
  expect(installation.kubeconfig).toContain("https://192.0.2.11:6443");
  expect(foreign).toEqual([resources[1].urn]);
});

test.each([
  [{ upstream: "vsphere" }, "upstream", /no machines of the local target/],
  [{ upstream: "rke", cluster: "rke2" }, "upstream", /only for a cluster of rke/],
  [{ ...VSPHERE, upstream: "vsphere", cluster: "okd" }, "upstream", /ISO/],
  [{ ...EXISTING, upstream: "rke", cluster: { version: "1.32" } }, "cluster.version", /newer than @pulumi\/rke/],
])("the plan refuses %j", (args, path, pattern) => expectOnly(problemsOf(args), path, pattern));

test("a running lab cannot be swapped", () => {
  expect(() => refuseImpossibleChange(planOf(VSPHERE), planOf({ ...VSPHERE, upstream: "vsphere" }))).toThrow(
    /upstream/,
  );
});

test("a connection is secret and pinned, on both hops", async () => {
  const machine = preparedOf({ name: "a", address: "192.0.2.11" });
  const connection = connectionOf(machine);
  expect(await pulumi.isSecret(connection)).toBe(true);
  expect(await connection.promise()).toMatchObject({
    ...{ host: "192.0.2.11", user: "lab", privateKey: "key of a\n", hostKey: "ssh-ed25519 AAAA" },
    proxy: BASTION,
  });
  const unpinned = connectionOf({ ...machine, bastion: { ...BASTION, hostKey: undefined } });
  for (const part of [unpinned.isKnown, unpinned.isSecret, unpinned.allResources()]) part.catch(() => {});
  await expect(unpinned.promise()).rejects.toThrow(/bastion of a is not known/);
});
