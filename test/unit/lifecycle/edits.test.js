// Whatever an edit makes the provider, a target or the installer delete was named in the question.
import * as pulumi from "@pulumi/pulumi";
import { cloneDeep, memoize, partition, uniq } from "es-toolkit";
import { get, set } from "es-toolkit/compat";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { Lab } from "../../../components/index.js";
import { LabProvider } from "../../../components/provider/provider.js";
import { RESOURCES } from "../../../components/provider/resources/index.js";
import { catalogue, describeTarget } from "../../../engine/catalogue.js";
import { plannedSettings } from "../../../engine/distros/rke/cluster-file.js";
import { instancesOf, membershipOf } from "../../../engine/distros/rke/members.js";
import { describeLosses, refuseImpossibleChange } from "../../../engine/lifecycle/changes.js";
import { refuseUnsafeChange } from "../../../engine/lifecycle/cluster-changes.js";
import { sketchPlan } from "../../../engine/lab/load.js";
import { labJsonSchema } from "../../../engine/spec/lab-schema.js";
import { identityOf as desktopIdentity } from "../../../engine/targets/desktop/machines/vm.js";
import { identityOf as vsphereIdentity } from "../../../engine/targets/vsphere/machines/labels.js";
import { planOf } from "../spec/labs.js";
import { EDITS, LABS } from "./edits.js";

const ALL = Object.entries(EDITS).flatMap(([kind, edits]) =>
  Object.entries(edits).map(([key, [lab, value]]) => ({ kind, key, lab, value })),
);

/** A secret is one value, whichever form it takes. */
function leavesOf(schema, path = "") {
  const forms = schema.anyOf ?? [schema];
  const leaves = forms.flatMap(({ properties, items }) => {
    if (items) return leavesOf(items, `${path}[]`).filter((leaf) => leaf !== `${path}[]`);
    if (!properties || properties.env || properties.file || properties.config) return [];
    const prefix = path === "target" ? `${properties.kind.const} target` : path;
    return Object.entries(properties).flatMap(([key, part]) => leavesOf(part, prefix ? `${prefix}.${key}` : key));
  });
  return leaves.length > 0 ? uniq(leaves) : [path];
}

function edited(lab, edits) {
  const settings = cloneDeep({ name: "demo", ...LABS[lab] });
  for (const { key, value } of edits) {
    const [list, rest] = key.replace(/^\w+ /, "").split("[]");
    // Another target needs more than its kind.
    if (list === "target.kind" && value.target) Object.assign(settings, cloneDeep(value));
    else set(settings, rest ? `${list}[${get(settings, list).length - 1}]${rest}` : list, cloneDeep(value));
  }
  return settings;
}

function isRefused(old, next) {
  try {
    refuseImpossibleChange(old, next);
    refuseUnsafeChange(old, next);
    return false;
  } catch (error) {
    expect(error.exitCode).toBe(2);
    return true;
  }
}

function classOf(old, next) {
  if (isRefused(old, next)) return "refused";
  if (describeTarget(old).placeSettings?.some((key) => old.target[key] !== next.target[key])) return "lookedUp";
  return describeLosses(old, next) ? "asks" : "keeps";
}

/** The inputs of each resource that the program registers, by type and name. */
const resourcesOf = memoize(
  async (settings) => {
    const resources = new Map();
    const outputs = {
      seed: "s",
      mark: { lab: "demo" },
      site: { endpoints: {} },
      machine: {},
      booting: {},
      prepared: [],
    };
    const newResource = ({ custom, type, name, inputs }) => {
      if (custom) resources.set(`${type}::${name}`, inputs);
      return { id: name, state: { ...inputs, ...outputs, kubeconfig: "k", results: [] } };
    };
    await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, "labs", "dev");
    new Lab("demo", settings);
    await pulumi.runtime.waitForRPCs();
    return resources;
  },
  { getCacheKey: JSON.stringify },
);

/** A pattern for the question, for each thing that would go. */
async function deletedBy(settings) {
  const [old, next] = settings.map(planOf);
  const [before, after] = [await resourcesOf(settings[0]), await resourcesOf(settings[1])];
  const provider = new LabProvider("0.0.0", RESOURCES, () => {});
  const deleted = [];
  for (const [id, inputs] of before) {
    const [type, name] = id.split(":").filter(Boolean).slice(2);
    const isGone = !after.has(id);
    if (isGone && type === "ClusterFootprint") deleted.push("removes the \\w+ cluster");
    if (isGone && type === "AddonFootprint" && old.addons.rancher?.node) deleted.push("removes Rancher");
    if (type === "Registration" && JSON.stringify(whereRegistered(old)) !== JSON.stringify(whereRegistered(next)))
      deleted.push("deletes the cluster");
    if (type !== "Machine") continue;
    const node = name.split("/")[1];
    if (isGone) deleted.push(`removes ${node}\\b`);
    else {
      const { replaces } = await provider.diff(
        "id",
        `urn:pulumi:dev::labs::${id}`,
        { ...inputs, drift: [] },
        after.get(id),
      );
      // A target makes a VM again if it was made as another. A preview must show that.
      const identityOf = { vsphere: vsphereIdentity, desktop: desktopIdentity }[old.target.kind];
      if (identityOf && identityOf(inputs) !== identityOf(after.get(id)))
        expect(replaces, "the preview").not.toEqual([]);
      if (replaces.length > 0) deleted.push(`rebuilds ${node}\\b`);
    }
  }
  const releases = ({ addons }) => [...(addons?.rancher?.charts ?? []), ...(addons?.charts ?? [])];
  for (const { name, namespace } of releases(old))
    if (!releases(next).some((kept) => kept.name === name && kept.namespace === namespace))
      deleted.push(`uninstalls the chart ${name}|removes the \\w+ cluster`);
  return [...deleted, ...leaversOfRke(old, next).map((node) => `(removes|rebuilds|takes) ${node}\\b`)];
}

function whereRegistered({ addons }) {
  return ["lab", "url", "name"].map((key) => addons?.register?.[key]);
}

/** rke cleans a node that leaves. */
function leaversOfRke(old, next) {
  if (![old, next].every(({ cluster }) => cluster.kind === "rke" && !cluster.byHand)) return [];
  const fleetOf = (plan) => ({ plan, machines: plan.nodes.map(({ name }) => ({ name, instanceId: name })) });
  const nodes = plannedSettings(old).nodes.map((node) => ({
    hostnameOverride: node.hostname_override,
    internalAddress: node.internal_address,
    role: node.role,
  }));
  const rke = { currentState: { rkeConfig: { kubernetesVersion: "v1", nodes } } };
  const { departures } = membershipOf(fleetOf(next), { rke, instances: instancesOf(fleetOf(old)) });
  return departures.map(({ name }) => name.split(".")[0]);
}

async function expectNamed(settings) {
  const [old, next] = settings.map(planOf);
  if (isRefused(old, next)) return;
  const question = describeLosses(old, next) ?? "";
  for (const pattern of await deletedBy(settings)) expect(question).toMatch(new RegExp(pattern));
}

/** As few labs as will hold them all, since each takes a run of the program. */
function packed(edits) {
  const groups = [];
  for (const edit of edits) {
    const fits = (group) =>
      group[0].lab === edit.lab && sketchPlan(edited(edit.lab, [...group, edit])).mistakes.length === 0;
    const group = groups.find(fits);
    if (group) group.push(edit);
    else groups.push([edit]);
  }
  return groups;
}

/** Each edit that asks alone, the others together, then seeded mixtures. All go both ways. */
function checkEdits() {
  const fitting = ALL.filter(({ kind }) => kind !== "refused");
  const [asking, harmless] = partition(fitting, ({ kind }) => kind === "asks");
  const examples = [...asking.map((edit) => [edit]), ...packed(harmless)].map((edits) => [[edits[0].lab, edits]]);
  const mixtures = fc
    .constantFrom(...fitting)
    .chain((first) =>
      fc.tuple(
        fc.constant(first.lab),
        fc.shuffledSubarray(asking.filter(({ lab }) => lab === first.lab)),
        fc.array(fc.constantFrom(...fitting.filter(({ lab }) => lab === first.lab)), { maxLength: 3 }),
      ),
    );
  return fc.assert(
    fc.asyncProperty(mixtures, async ([lab, ...edits]) => {
      const settings = [edited(lab, []), edited(lab, edits.flat())];
      fc.pre(sketchPlan(settings[1]).mistakes.length === 0);
      await expectNamed(settings);
      await expectNamed(settings.toReversed());
    }),
    { seed: 19, numRuns: examples.length + 20, examples, endOnFailure: true },
  );
}

test("every key of the schema is classified", () => {
  expect(uniq(ALL.map(({ key }) => key)).sort()).toEqual(leavesOf(labJsonSchema(catalogue)).sort());
});

test.each(ALL)("$key: $kind", (edit) => {
  expect(classOf(planOf(edited(edit.lab, [])), planOf(edited(edit.lab, [edit])))).toBe(edit.kind);
});

test("whatever goes was named in the question", checkEdits);

test("that fails once DHCP is taken for harmless", async () => {
  const vsphere = catalogue.targets.find(({ kind }) => kind === "vsphere");
  const { firstBootNetwork } = vsphere;
  onTestFinished(() => Object.assign(vsphere, { firstBootNetwork }));
  vsphere.firstBootNetwork = [];
  await expect(checkEdits()).rejects.toThrow("network.dhcp");
});

test("a range that a flag has set may move to its own key", () => {
  const installed = planOf(LABS.existing);
  installed.cluster.settings = { services: { "kube-controller": { extra_args: { "cluster-cidr": "10.244.0.0/16" } } } };
  expect(classOf(installed, planOf({ ...LABS.existing, network: { pods: "10.244.0.0/16" } }))).toBe("keeps");
  expect(classOf(installed, planOf(LABS.existing))).toBe("refused");
});
