import type { Path } from "../contracts/description.js";
import { ROLES, type NodePlan, type Role, type Size } from "../contracts/plan.js";
import type { Draft } from "../spec/draft.js";
import type { Findings } from "../spec/findings.js";
import { size as sizeSchema, type NodeSpec, type SizeSpec } from "../spec/node-schema.js";
import { toMiB } from "../spec/units.js";

const AMOUNTS = [
  ["cpus", "cpus", ""],
  ["memory", "memoryMiB", "MiB"],
  ["disk", "diskGiB", "GiB"],
] as const;

/** A node's own size wins over its roles', and theirs over the lab's. Of several roles, the largest counts. */
export function sizeOf(node: NodeSpec, roles: Role[], draft: Draft): Size {
  const usual = draft.distro.kubernetes?.sizesFor?.(roles, draft.cluster.options).usual;
  const lab = applySize(usual ?? draft.target.defaultSize, draft.size);
  const sizes = roles.length > 0 ? roles.map((role) => applySize(lab, draft.size?.[role])) : [lab];
  const largest = (key: keyof Size): number => Math.max(...sizes.map((size) => size[key]));
  return applySize({ cpus: largest("cpus"), memoryMiB: largest("memoryMiB"), diskGiB: largest("diskGiB") }, node.size);
}

export function checkSizes(specs: NodeSpec[], draft: Draft, findings: Findings): void {
  const smallest = draft.distro.kubernetes?.smallestNode;
  if (!smallest || draft.distro.kubernetes?.sizesFor) return;
  const check = (spec: SizeSpec | undefined, path: Path): void => {
    const size = applySize(smallest, spec);
    const refuse = (key: keyof SizeSpec, least: string): void => {
      const message = `${spec?.[key]} is too little for a node of ${draft.distro.kind}.`;
      findings.refuse({ path: [...path, key], message, fix: `Give it at least ${least}.` }, "cluster.kind");
    };
    if (size.cpus < smallest.cpus) refuse("cpus", `${smallest.cpus}`);
    if (size.memoryMiB < smallest.memoryMiB) refuse("memory", `${smallest.memoryMiB}MiB`);
    if (size.diskGiB < smallest.diskGiB) refuse("disk", `${smallest.diskGiB}GiB`);
  };
  check(draft.size, ["size"]);
  for (const role of ROLES) check(draft.size?.[role], ["size", role]);
  specs.forEach((node, index) => check(node.size, ["nodes", index, "size"]));
}

export function checkDisks(specs: NodeSpec[], { target }: Draft, findings: Findings): void {
  const message = `The ${target.kind} target cannot add disks to a node.`;
  for (const [index, { disks }] of specs.entries())
    if (disks?.length && !target.can.extraDisks)
      findings.refuse(
        { path: ["nodes", index, "disks"], atKey: true, message, fix: "Remove it, or use vsphere or desktop." },
        "target.kind",
      );
}

/** Blames the key that decided the node's size. */
export function checkLeastSizes(specs: NodeSpec[], nodes: NodePlan[], draft: Draft, findings: Findings): void {
  nodes.forEach(({ name, roles, size, smallest }, index) => {
    for (const [key, field, unit] of AMOUNTS) {
      if (!smallest || size[field] >= smallest[field]) continue;
      const role = roles.find((role) => draft.size?.[role]?.[key]);
      const place = specs[index]?.size?.[key] ? ["nodes", index, "size"] : ["size", ...(role ? [role] : [])];
      const message = `${size[field]}${unit} is too little for ${name}, a node of ${draft.distro.kind} with the roles ${roles.join(", ")}.`;
      const fix = `Give it at least ${smallest[field]}${unit}, or lower cluster.minimum.${key} on purpose.`;
      findings.refuse({ path: [...place, key], message, fix }, "cluster.kind", "cluster.minimum", "nodes.roles");
      findings.markBroken([...place, key]);
    }
  });
}

export function applySize(base: Size, spec: SizeSpec | undefined): Size {
  return {
    cpus: spec?.cpus ?? base.cpus,
    memoryMiB: spec?.memory ? toMiB(spec.memory) : base.memoryMiB,
    diskGiB: spec?.disk ? Math.ceil(toMiB(spec.disk) / 1024) : base.diskGiB,
  };
}

export const minimum = sizeSchema.optional().describe("Lowers the least size that the nodes of RKE2 and OKD may have.");

/** A minimum that the user has set never raises what a role needs. */
export function lowered(least: Size, asked: SizeSpec | undefined): Size {
  const { cpus, memoryMiB, diskGiB } = applySize(least, asked);
  return {
    cpus: Math.min(cpus, least.cpus),
    memoryMiB: Math.min(memoryMiB, least.memoryMiB),
    diskGiB: Math.min(diskGiB, least.diskGiB),
  };
}
