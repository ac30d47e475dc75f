// Every target, distro, system and feature. A new one is a folder or a file, and a line here.
import type { z } from "zod";
import { systems } from "./baseline/os/descriptions.js";
import type { Catalogue, KubernetesDescription, TargetDescription } from "./contracts/description.js";
import { refusal } from "./contracts/error.js";
import type { Inventory } from "./contracts/inventory.js";
import type { Plan } from "./contracts/plan.js";
import type { LabLabels, Target } from "./contracts/target.js";
import type { Distro, DistroEntry } from "./distros/distro.js";
import { none } from "./distros/none/description.js";
import { okd } from "./distros/okd/description.js";
import { okd3 } from "./distros/okd3/description.js";
import { rke } from "./distros/rke/description.js";
import { rke2 } from "./distros/rke2/description.js";
import type { CauseSet } from "./doctor/cause.js";
import type { FeatureGates, Gate } from "./gates/gate.js";
import { hubPulls } from "./plan/hub-pulls.js";
import { desktop } from "./targets/desktop/description.js";
import { existing } from "./targets/existing/description.js";
import { local } from "./targets/local/description.js";
import { vsphere } from "./targets/vsphere/description.js";

const targets = [local, existing, vsphere, desktop];
const kinds = [rke, rke2, okd3, okd, none];

export const distros: DistroEntry[] = kinds;

export const catalogue: Catalogue = {
  targets,
  distros,
  systems,
  defaults: { target: local.kind, distro: rke.kind, docker: "26.1" },
};

type SpecOf<Description> = Description extends { kind: infer Kind; settings: infer Settings }
  ? Kind | ({ kind: Kind } & z.input<Settings>)
  : never;

type OptionsOf<Entry> = Entry extends DistroEntry<infer Shape> ? z.input<z.ZodObject<Shape>> : never;
type AllOf<Union> = (Union extends unknown ? (one: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** A target as a lab's settings give it. */
export type TargetSpec = SpecOf<(typeof targets)[number]>;

/** The keys of `cluster` that only some distros have. */
export type ClusterOptions = AllOf<OptionsOf<(typeof kinds)[number]>>;

export function describeTarget({ target }: Pick<Plan, "target">): TargetDescription | undefined {
  const found = catalogue.targets.find(({ kind }) => kind === target.kind);
  return found && { ...found, images: found.imagesWith?.(target) ?? found.images };
}

/** Whether the machines are the user's, and there before the lab is. */
export function hasGivenMachines(plan: Pick<Plan, "target">): boolean {
  return describeTarget(plan)?.network.kind === "given";
}

/** Whether all labs of that place can be seen at once. Only such a target has classes and runs. */
export function hasInventory(plan: Pick<Plan, "target">): boolean {
  return describeTarget(plan)?.loadInventory !== undefined;
}

export function kubernetesOf(kind: string): KubernetesDescription | undefined {
  return catalogue.distros.find((distro) => distro.kind === kind)?.kubernetes;
}

export function hubPullsOf(plan: Plan): number {
  return hubPulls(plan, describeTarget(plan), kubernetesOf(plan.cluster.kind));
}

// The code behind a description loads only when it is used, so that planning needs neither SSH nor Docker.

export async function openTarget(target: Plan["target"], mark: LabLabels): Promise<Target> {
  const { open } = await known(target.kind, describeTarget({ target })?.load());
  return open(target as never, mark);
}

export async function openInventory(target: Plan["target"], mark?: LabLabels): Promise<Inventory> {
  const { open } = await known(target.kind, describeTarget({ target })?.loadInventory?.());
  return open(target as never, mark);
}

export async function withTarget<T>(
  settings: Plan["target"],
  mark: LabLabels,
  work: (target: Target) => T | Promise<T>,
): Promise<T> {
  const target = await openTarget(settings, mark);
  try {
    return await work(target);
  } finally {
    await target.close();
  }
}

export async function withInventory<T>(
  settings: Plan["target"],
  work: (inventory: Inventory) => Promise<T>,
): Promise<T> {
  const inventory = await openInventory(settings);
  return work(inventory).finally(() => inventory.close());
}

export async function loadDistro(kind: string): Promise<Distro> {
  return (await known(kind, distros.find((distro) => distro.kind === kind)?.load?.())).distro;
}

/** Those of the features that run on a cluster. They follow its own gates. */
export async function loadFeatureGates(): Promise<FeatureGates[]> {
  return [(await import("./addons/gates/index.js")).addonGates];
}

/** Those of the lab's services, which run beside the cluster's own. */
export async function loadServiceGates(plan: Pick<Plan, "services">): Promise<Gate[]> {
  return plan.services ? (await import("./services/gates/index.js")).gatesOf(plan.services) : [];
}

export async function loadFeatureCauses(): Promise<CauseSet[]> {
  return [(await import("./addons/causes.js")).causes, (await import("./services/causes.js")).causes];
}

/** A kind can come from stored state, which a newer version may have written. */
function known<Code>(kind: string, code: Code | undefined): Code {
  if (code) return code;
  const message = `This version of Labwright does not know the kind "${kind}".`;
  throw refusal("kind.unknown", message, "Use the version that made the lab.");
}
