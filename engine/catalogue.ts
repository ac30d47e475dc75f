// Every target, distro and system. A new one is a folder or a file, and a line here.
import type { z } from "zod";
import { systems } from "./baseline/os/descriptions.js";
import type { Catalogue, KubernetesDescription, TargetDescription } from "./contracts/description.js";
import type { Distro } from "./distros/distro.js";
import { LabError } from "./contracts/error.js";
import type { Inventory, OpenInventory } from "./contracts/inventory.js";
import type { Plan } from "./contracts/plan.js";
import type { LabLabels, OpenTarget, Target } from "./contracts/target.js";
import { none } from "./distros/none/description.js";
import { okd, type OkdOptions } from "./distros/okd/description.js";
import { okd3, type Okd3Options } from "./distros/okd3/description.js";
import { rke, type RkeOptions } from "./distros/rke/description.js";
import { rke2, type Rke2Options } from "./distros/rke2/description.js";
import { desktop } from "./targets/desktop/description.js";
import { existing } from "./targets/existing/description.js";
import { local } from "./targets/local/description.js";
import { vsphere } from "./targets/vsphere/description.js";

const targets = [local, existing, vsphere, desktop];

export const catalogue: Catalogue = {
  targets,
  distros: [rke, rke2, okd3, okd, none],
  systems,
  defaults: { target: local.kind, distro: rke.kind, docker: "26.1" },
};

type SpecOf<Description> = Description extends { kind: infer Kind; settings: infer Settings }
  ? Kind | ({ kind: Kind } & z.input<Settings>)
  : never;

/** A target as a lab's settings give it. */
export type TargetSpec = SpecOf<(typeof targets)[number]>;

/** The keys of `cluster` that only some distros have. */
export type ClusterOptions = RkeOptions & Rke2Options & Okd3Options & OkdOptions;

export function describeTarget({ target }: Pick<Plan, "target">): TargetDescription | undefined {
  return catalogue.targets.find(({ kind }) => kind === target.kind);
}

/** Whether the machines are the user's, and there before the lab is. */
export function hasGivenMachines(plan: Pick<Plan, "target">): boolean {
  return describeTarget(plan)?.network.kind === "given";
}

/** Whether all labs of that place can be seen at once. Only such a target has classes and runs. */
export function hasInventory(plan: Pick<Plan, "target">): boolean {
  return ["own", "joined"].includes(describeTarget(plan)?.network.kind ?? "");
}

export function kubernetesOf(kind: string): KubernetesDescription | undefined {
  return catalogue.distros.find((distro) => distro.kind === kind)?.kubernetes;
}

// The code behind a description loads only when it is used, so that planning needs neither SSH nor Docker.

export async function openTarget(target: Plan["target"], mark: LabLabels): Promise<Target> {
  const { open } = (await import(`./targets/${listed(catalogue.targets, target.kind)}/index.js`)) as {
    open: OpenTarget;
  };
  return open(target, mark);
}

/** Only for a target that makes its machines. */
export async function openInventory(target: Plan["target"], mark?: LabLabels): Promise<Inventory> {
  const { open } = (await import(`./targets/${listed(catalogue.targets, target.kind)}/inventory.js`)) as {
    open: OpenInventory;
  };
  return open(target, mark);
}

export async function loadDistro(kind: string): Promise<Distro> {
  const { distro } = (await import(`./distros/${listed(catalogue.distros, kind)}/index.js`)) as { distro: Distro };
  return distro;
}

/** A kind can come from stored state, which a newer version may have written. */
function listed(descriptions: { kind: string }[], kind: string): string {
  if (descriptions.some((description) => description.kind === kind)) return kind;
  const message = `This version of Labwright does not know the kind "${kind}".`;
  throw new LabError({ category: "input", code: "kind.unknown", message, fix: "Use the version that made the lab." });
}
