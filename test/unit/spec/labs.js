import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { planFromArgs, planFromFile } from "../../../engine/lab/load.js";

export const VSPHERE = {
  target: {
    kind: "vsphere",
    server: "vcenter.example.test",
    user: "lab@vsphere.local",
    password: { env: "VSPHERE_PASSWORD" },
    datacenter: "DC0",
    cluster: "DC0_C0",
    datastore: "LocalDS_0",
    network: "VM Network",
    template: "ubuntu-24.04",
  },
  network: { subnet: "192.0.2.0/24", gateway: "192.0.2.1", dns: ["192.0.2.1"] },
};

export const EXISTING = { target: { kind: "existing", user: "ubuntu" }, nodes: [{ address: "192.0.2.11" }] };

export function scratchFolder() {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), "labwright-spec-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function labFile(text, name = "lab.yaml") {
  const file = join(scratchFolder(), name);
  writeFileSync(file, text);
  return file;
}

export const planOf = (args) => planFromArgs({ name: "demo", ...args }, "/labs");
export const planOfText = (text) => planFromFile(labFile(text));

/** The fields of the input error that `work` must throw. */
export function refusal(work) {
  try {
    work();
  } catch (error) {
    if (!error.fields) throw error;
    expect(error.exitCode).toBe(2);
    return error.fields;
  }
  throw new Error("The lab was accepted.");
}

export const problemsOf = (args) => refusal(() => planOf(args)).problems;
export const problemsOfText = (text) => refusal(() => planOfText(text)).problems;

/** The lab has this one mistake, and `pattern` matches its cause and fix. */
export function expectOnly(problems, path, pattern) {
  expect(problems.map((problem) => problem.path)).toEqual([path]);
  expect(`${problems[0].message} ${problems[0].fix}`).toMatch(pattern);
}
