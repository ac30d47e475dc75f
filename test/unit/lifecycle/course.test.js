import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readManifests } from "../../../engine/addons/manifests.js";
import { planFromFile } from "../../../engine/lab/load.js";
import { COURSE_LABS } from "../../../scripts/init/course-labs.js";
import { coursePreset } from "../../../scripts/init/course.js";
import { writeLab } from "../../../scripts/init/write-lab.js";
import { refusal, scratchFolder } from "../spec/labs.js";

function planOfLab(lab, more = { on: "vsphere-ubuntu" }) {
  const file = join(scratchFolder(), "lab.yaml");
  writeLab({ file, preset: "rancher-course", lab: `${lab}`, ...more });
  expect(readFileSync(file, "utf8")).toContain(`# Lab ${lab} of the Rancher course`);
  return planFromFile(file);
}

test("the course has 37 labs", () => expect(COURSE_LABS).toHaveLength(37));

test.each(COURSE_LABS.map((_, index) => index + 1))("lab %i is valid, wherever it runs", (lab) => {
  const plan = planOfLab(lab, { name: "ada", on: "vsphere-ubuntu" });
  expect(plan).toMatchObject({ name: "ada", warnings: [] });
  expect(plan.addons?.register?.lab ?? "ada").toBe("ada");
  readManifests(plan.addons?.manifests ?? []);
  for (const on of ["local", "desktop", "existing"]) expect(planOfLab(lab, { on }).target.kind).toBe(on);
  expect(planOfLab(lab, { on: "vsphere-centos" }).os).toMatch(/^(centos|rocky|alma)/);
});

test.each([
  [3, { nodes: { length: 1 }, cluster: { byHand: true } }],
  [4, { nodes: { length: 1 }, cluster: { version: expect.stringMatching(/^1\.30\./) } }],
  [5, { nodes: [{ roles: { length: 3 } }, { roles: [] }, { roles: [] }] }],
  [8, { cluster: { kind: "none" }, addons: { rancher: { node: "course-1", version: "2.10.3" } } }],
  [11, { nodes: { length: 3 }, addons: { rancher: { charts: { length: 2 }, version: "2.10.3" } } }],
  [22, { nodes: [{}, { size: { memoryMiB: 12288 } }, {}], addons: { register: { lab: "course" } } }],
  [33, { addons: { manifests: [expect.stringMatching(/registry\.yaml$/)] } }],
])("lab %i starts where the course does", (lab, expected) => expect(planOfLab(lab)).toMatchObject(expected));

test.each([
  [3, 8, "local", /needs 2 GiB of memory/],
  [12, 32, "desktop", /takes real VMs/],
  [12, 8, "vsphere", /On desktop it needs \d+ GiB, and this machine has [\d.]+ GiB to spare/],
])("lab %i, on a laptop with %i GiB, goes to %s", (lab, gibibytes, kind, remark) => {
  const preset = coursePreset({ lab: `${lab}` }, { memoryMiB: gibibytes * 1024, cpus: 8 });
  const { target } = preset.lab.toJS();
  expect(target.kind ?? target).toBe(kind);
  expect(preset.remark).toMatch(remark);
});

test.each([
  [{}, /needs the number/],
  [{ lab: "0" }, /no lab 0/],
  [{ lab: "38" }, /no lab 38/],
  [{ lab: "1e1" }, /no lab 1e1/],
  [{ lab: "1", on: "okd-compact" }, /cannot run on/],
  [{ lab: "1", preset: "local" }, /are for the course/],
])("%j is refused, and writes nothing", (request, pattern) => {
  const folder = scratchFolder();
  expect(
    refusal(() => writeLab({ file: join(folder, "lab.yaml"), preset: "rancher-course", ...request })).message,
  ).toMatch(pattern);
  expect(readdirSync(folder)).toEqual([]);
});
