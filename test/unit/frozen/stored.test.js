// What users have stored. Each folder of fixtures/ is what a release really wrote, with its keys removed: add, never edit.
// In 0.1, a one-node lab has been saved as a checkpoint, and `up` is in the middle of growing it to three.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { cloneDeepWith, differenceWith, isEqual } from "es-toolkit";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { parseAllDocuments } from "yaml";
import { Lab } from "../../../components/index.js";
import { readRecord } from "../../../engine/lab/record.js";
import { LabProvider } from "../../../components/provider/provider.js";
import { RESOURCES } from "../../../components/provider/resources/index.js";
import { unwrapSecrets } from "../../../components/secret-values.js";
import { deploymentOf } from "../../../components/state/deployment.js";
import { builtIn } from "../../../engine/distros/rke/members.js";
import { parseInstalled } from "../../../engine/distros/rke/state.js";
import { changesSince } from "../../../engine/lifecycle/checkpoints/compare.js";
import { findCheckpoint } from "../../../engine/lifecycle/checkpoints/records.js";
import { planFromFile } from "../../../engine/lab/load.js";
import { scratchFolder } from "../spec/labs.js";

const FIXTURES = join(import.meta.dirname, "fixtures");

/** The one change that `up` makes to a lab of 0.1: the bundled ingress controller and its welcome page are new. */
function migrated(stored, { cluster }) {
  return cloneDeepWith(stored, (value, key) =>
    key === "addons" && String(value).includes("hostNetwork: true") ? cluster.settings.addons : undefined,
  );
}

describe.for(readdirSync(FIXTURES))("what %s stored", (release) => {
  const stack = JSON.parse(readFileSync(join(FIXTURES, release, "stack.json"), "utf8"));
  let file;

  beforeEach(() => {
    const folder = scratchFolder();
    cpSync(join(FIXTURES, release), folder, { recursive: true });
    file = join(folder, "lab.yaml");
    vi.stubEnv("LABWRIGHT_HOME", join(folder, "home"));
    return () => vi.unstubAllEnvs();
  });

  test("the lab file and its lock give the stored plan", () => {
    const plan = planFromFile(file);
    expect(plan).toEqual(migrated(deploymentOf("day", stack).plan, plan));
  });

  test("of the bundled manifests, only the controller and the welcome page differ, and can be updated in place", () => {
    const [before, after] = [deploymentOf("day", stack).plan, planFromFile(file)].map(({ cluster }) =>
      parseAllDocuments(cluster.settings.addons)
        .map((document) => document.toJS())
        .map((object) => {
          const { kind, metadata, spec } = object;
          const isChanged = ["DaemonSet", "Deployment", "Ingress"].includes(kind);
          return isChanged ? [kind, metadata.namespace, metadata.name, spec.selector] : object;
        }),
    );
    expect(after).toEqual(expect.arrayContaining(before));
    expect(differenceWith(after, before, isEqual).map(({ metadata }) => metadata.name)).toEqual([
      "welcome",
      "labwright-welcome",
      "labwright-welcome",
    ]);
  });

  test("the verbs find the stack, its machines and rke's state", () => {
    expect(readRecord("day")).toMatchObject({ project: "labwright", stack: "day" });
    const { machines, installation, foreign } = deploymentOf("day", stack);
    expect([machines.map(({ name }) => name).sort(), foreign]).toEqual([["day-1", "day-2", "day-3"], []]);
    expect(builtIn(parseInstalled(installation.state).rke).nodes).toMatchObject([{ hostnameOverride: "day-1" }]);
  });

  test("the checkpoint opens, and is compared with the lab", () => {
    expect(changesSince(findCheckpoint("day", "alone"), planFromFile(file)).join()).toMatch(/day-2.*day-3/);
  });

  test("`up` keeps every resource's URN, replaces none, and updates only what was unfinished", async () => {
    const stored = stack.deployment.resources.filter(({ type, custom }) => custom && type.startsWith("labwright:"));
    const inputsByUrn = {};
    const newResource = ({ type, name, inputs }) => {
      const found = stored.find(({ urn }) => urn.endsWith(`${type}::${name}`));
      if (found) inputsByUrn[found.urn] = inputs;
      return { id: found?.id, state: unwrapSecrets(found?.outputs ?? {}) };
    };
    await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, "labwright", "day");
    const urns = [];
    const note = ({ resource }) => void urns.push(resource);
    Lab.fromFile(file, { transformations: [note] });
    await pulumi.runtime.waitForRPCs();
    const custom = urns.filter((resource) => pulumi.CustomResource.isInstance(resource));
    const named = await Promise.all(custom.map(({ urn }) => urn.promise()));
    // The mocks' URNs name only the nearest parent.
    const tail = (urn) => urn.split("::").slice(2).join("::").split("$").slice(-2).join("$");
    expect(named.map(tail).sort()).toEqual(stored.map(({ urn }) => tail(urn)).sort());

    const provider = new LabProvider("0.0.0", RESOURCES, () => {});
    const updated = [];
    for (const { id, urn, type, outputs } of stored) {
      const { replaces } = await provider.diff(id, urn, outputs, inputsByUrn[urn]);
      expect(replaces, urn).toEqual([]);
      const { changes } = await provider.diff(id, urn, migrated(outputs, planFromFile(file)), inputsByUrn[urn]);
      if (changes) updated.push(type.split(":")[2]);
    }
    expect(updated).toEqual(["Installation", "Gates"]);
  });
});
