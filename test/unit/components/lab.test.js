import * as pulumi from "@pulumi/pulumi";
import { expect, test } from "vitest";
import { Lab } from "../../../components/index.js";
import { holdsSecret, unwrapSecrets } from "../../../components/secret-values.js";
import { VSPHERE } from "../spec/labs.js";

/** The resources that a lab registers, under Pulumi's mocks. */
async function resourcesOf(args) {
  const resources = [];
  const newResource = (resource) => {
    if (resource.custom) resources.push(resource);
    const state = {
      seed: "seed",
      ...resource.inputs,
      site: { endpoints: {} },
      machine: {},
      booting: {},
      prepared: [],
      results: [],
    };
    return { id: resource.name, state };
  };
  await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, "labs", "dev");
  pulumi.runtime.setAllConfig({ "labwright:mirror": "from the stack" }, ["labwright:mirror"]);
  new Lab("demo", args());
  await pulumi.runtime.waitForRPCs();
  return resources;
}

const named = (resources) => resources.map(({ type, name }) => `${type.split(":")[2]} ${name}`).sort();

test("types and names, which users' state holds", async () => {
  expect(named(await resourcesOf(() => ({ name: "demo", nodes: 2 })))).toEqual([
    "ClusterFootprint demo",
    "ClusterIdentity demo",
    "Gates demo",
    "Installation demo",
    "Machine demo/demo-1",
    "Machine demo/demo-2",
    "NodeSetup demo",
    "Provisioning demo",
    "Scope demo",
    "ServiceSet demo",
    "Site demo",
  ]);
});

test("a lab with no cluster stops after the baseline", async () => {
  const resources = await resourcesOf(() => ({ name: "demo", nodes: 1, cluster: "none" }));
  expect(named(resources)).toEqual(["Machine demo/demo-1", "NodeSetup demo", "Scope demo", "Site demo"]);
});

test("add-ons come in three resources, whose seed is a secret", async () => {
  const resources = await resourcesOf(() => ({ name: "demo", nodes: 1, register: { lab: "course" } }));
  const added = resources.filter(({ inputs }) => inputs.seed && inputs.machines);
  expect(named(added)).toEqual(["AddonFootprint demo", "AddonSet demo", "Registration demo"]);
  expect(added.map(({ inputs }) => holdsSecret(inputs.seed))).toEqual([true, true, true]);
});

test("machines that boot an ISO have no baseline, and can take charts", async () => {
  const resources = await resourcesOf(() => ({ name: "demo", ...VSPHERE, cluster: "okd", manifests: ["a.yaml"] }));
  expect(named(resources).filter((name) => !name.startsWith("Machine"))).toEqual(
    [
      "AddonFootprint",
      "AddonSet",
      "BootMedia",
      "BootMediaRemoval",
      "Gates",
      "Installation",
      "Placement",
      "Scope",
      "Site",
    ].map((type) => `${type} demo`),
  );
});

test.for([
  ["an Output", () => pulumi.output("from an output"), { value: "from an output" }, true],
  ["stack configuration", () => ({ config: "mirror" }), { value: "from the stack" }, true],
  ["the environment", () => ({ env: "MIRROR" }), { env: "MIRROR" }, false],
])("a secret from %s", async ([, password, expected, isSecret]) => {
  const args = () => ({ name: "demo", registry: { url: "mirror.example.test", user: "pull", password: password() } });
  const { plan } = (await resourcesOf(args)).find(({ type }) => type.endsWith("Scope")).inputs;
  expect(unwrapSecrets(plan).registry.password).toEqual(expected);
  expect(holdsSecret(plan)).toBe(isSecret);
});

test("a mistake is shown with its fix, and no stack", () => {
  expect(() => new Lab("demo", { name: "demo", node: 3 })).toThrow(
    expect.objectContaining({ stack: expect.stringMatching(/^(?![^]*\n +at )[^]*Did you mean.*nodes/) }),
  );
});
