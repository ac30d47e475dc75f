import { expect, test } from "vitest";
import { urlsOf } from "../../../engine/contracts/urls.js";
import { ingressResponse } from "../../../engine/gates/cluster/ingress.js";
import { expectOnly, planOf, problemsOf, VSPHERE } from "../spec/labs.js";

const planWith = (settings, lab = VSPHERE) => planOf({ ...lab, cluster: { kind: "rke", settings } });
const portsOf = ({ ports }, purpose) =>
  ports.filter((row) => purpose.test(row.purpose)).map(({ port, protocol }) => port ?? protocol);
const moved = { ingress: { http_port: 8080, https_port: 8444 } };

test("ingress ports that are moved are the ones in the URLs, and in the bundled controller", () => {
  expect(urlsOf(planWith(moved), {})).toMatchObject({
    http: "http://192.0.2.11:8080",
    https: "https://192.0.2.11:8444",
  });
  expect(urlsOf(planWith(moved, { ...VSPHERE, rancher: true }), {}).rancher).toMatch(/:8444$/);
  expect(planWith(moved, {}).cluster.settings.addons).toContain("containerPort: 80, hostPort: 8080");
});

test("the gate dials them", async () => {
  const dialled = [];
  const host = {
    logIn: async () => {},
    connect: (_address, port) => Promise.reject(new Error(`${dialled.push(port)}`)),
  };
  const world = {
    fleet: { plan: planWith(moved), hosts: { get: () => host } },
    probe: { ensureIngress: async () => {} },
  };
  const verdict = ingressResponse.judge(await ingressResponse.observe(world, new AbortController().signal));
  expect(new Set(dialled)).toEqual(new Set([8080]));
  expect(verdict.fix).toContain("8080/tcp");
});

test.for([
  [{ network: { options: { canal_flannel_backend_port: "4789" } } }, /overlay/, [8472], 1],
  [{ network: { plugin: "flannel", options: { flannel_backend_port: "4789" } } }, /overlay/, [4789], 0],
  [{ network: { options: { canal_flannel_backend_type: "wireguard" } } }, /overlay/, [51820], 0],
  [{ ingress: { network_mode: "hostNetwork", http_port: 8080 } }, /HTTP ingress/, [80], 1],
  [{ ingress: { network_mode: "hostNetwork", extra_args: { "http-port": 8080 } } }, /HTTP ingress/, [8080], 0],
  [
    { services: { "kube-api": { extra_args: { "service-node-port-range": "20000-21000" } } } },
    /NodePorts/,
    [20000, 20000],
    0,
  ],
])("the firewall opens what %j really uses", ([settings, purpose, ports, warnings]) => {
  const plan = planWith(settings);
  expect(portsOf(plan, purpose)).toEqual(ports);
  expect(plan.warnings.filter((text) => text.startsWith("rke ignores"))).toHaveLength(warnings);
});

test("a flag that would move the API is refused", () => {
  const settings = { services: { "kube-api": { extra_args: { "secure-port": "7443" } } } };
  expect(problemsOf({ cluster: { kind: "rke", settings } })).toMatchObject([
    { message: expect.stringContaining("must stay on port 6443") },
  ]);
});

test("@pulumi/rke is refused on local, whose cluster has no cri-dockerd", () => {
  expectOnly(problemsOf({ upstream: ["rke"] }), "upstream", /cri-dockerd/);
});
