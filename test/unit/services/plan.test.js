import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { home } from "../../../engine/lab/home.js";
import { planFromFile, sketchPlan } from "../../../engine/lab/load.js";
import { readPattern } from "../../../engine/lab/pattern.js";
import { serviceImages } from "../../../engine/services/plan.js";
import { writeLab } from "../../../scripts/init/write-lab.js";
import { planOf, scratchFolder, VSPHERE } from "../spec/labs.js";

const OURS = { storage: "lab", metrics: "lab", networkPolicy: "lab", loadBalancer: "lab" };
const BESIDE_CANAL = { ...OURS, metrics: "distro", networkPolicy: "distro" };

function labFile(text) {
  const file = join(scratchFolder(), "lab.yaml");
  writeFileSync(file, text);
  return file;
}

test.for([
  ["local", {}, OURS],
  ["local, with Rancher's images", { target: { kind: "local", images: "upstream" } }, BESIDE_CANAL],
  ["desktop", { target: "desktop", network: { subnet: "192.0.2.0/24" } }, BESIDE_CANAL],
  ["rke2", { cluster: "rke2" }, BESIDE_CANAL],
  ["vsphere", VSPHERE, undefined],
  ["vsphere, asked", { ...VSPHERE, services: true }, BESIDE_CANAL],
  ["a registry", { target: "desktop", network: { subnet: "192.0.2.0/24" }, registry: "r.example.test" }, undefined],
  ["one turned off", { services: { metrics: false } }, { ...OURS, metrics: undefined }],
  ["no cluster", { cluster: "none" }, undefined],
])("the services of %s", ([, lab, services]) => {
  expect(planOf({ name: "demo", ...lab }).services).toEqual(services);
});

test("a lab that the first release made gets only what its file asks for", () => {
  vi.stubEnv("LABWRIGHT_HOME", scratchFolder());
  mkdirSync(dirname(home.record("old")), { recursive: true });
  writeFileSync(home.record("old"), JSON.stringify({ project: "labwright", stack: "old" }));
  expect(planFromFile(labFile("name: old"))).not.toHaveProperty("services");
  expect(planFromFile(labFile("name: old\nservices: {storage: true}")).services).toEqual({ storage: "lab" });
  vi.unstubAllEnvs();
});

test("so does a pipeline's, and a seat gets all", () => {
  const copy = (text, terms) =>
    readPattern(labFile(text)).copy(
      "demo-x",
      [11, 12, 13].map((last) => `172.28.0.${last}`),
      terms,
    );
  expect(copy("name: demo", {}).services).toBeUndefined();
  expect(copy("name: demo\nservices: true", {}).services).toEqual(OURS);
  expect(copy("name: demo", { class: "demo" })).toMatchObject({ services: OURS, tools: true });
});

test("`init` writes them out, on any target", () => {
  const file = join(scratchFolder(), "lab.yaml");
  writeLab({ file, preset: "vsphere-ubuntu" });
  expect(planFromFile(file)).toMatchObject({ services: BESIDE_CANAL, tools: true });
});

test("turning metrics off turns off the distro's own", () => {
  expect(planOf({ name: "demo", ...VSPHERE, services: { metrics: false } }).cluster.settings.monitoring).toEqual({
    provider: "none",
  });
});

test("their images come from the lab's registry", () => {
  const plan = planOf({ name: "demo", ...VSPHERE, registry: "r.example.test", services: { storage: true } });
  expect(serviceImages(plan)).toMatchObject([
    { image: expect.stringMatching(/^r\.example\.test\/rancher\/local-path/) },
  ]);
});

test.for([
  ["198.51.100.1-198.51.100.9", /not within the subnet/],
  ["192.0.2.5-192.0.2.200", /the address of/],
  ["192.0.2.209-192.0.2.200", /a first and a last address/],
])("the range %s is refused", ([addresses, message]) => {
  const { mistakes } = sketchPlan({ name: "demo", ...VSPHERE, services: { loadBalancer: { addresses } } });
  expect(JSON.stringify(mistakes)).toMatch(message);
});
