import { readFileSync } from "node:fs";
import { sumBy } from "es-toolkit";
import { isMap, isSeq, parseDocument, type Document } from "yaml";
import type { Settings } from "../../engine/contracts/description.js";
import { refusal } from "../../engine/contracts/error.js";
import { sketchPlan } from "../../engine/lab/load.js";
import { offerChoices } from "../../engine/spec/suggest.js";
import { spareMemory, type Laptop } from "../../engine/targets/desktop/laptop.js";
import { packagePath } from "../../engine/workstation/paths.js";
import { COURSE_LABS, RANCHER_MEMORY, type CourseLab } from "./course-labs.js";
import { findPreset, type Preset } from "./presets.js";

export const COURSE = {
  name: "rancher-course",
  summary: `The start of a lab of the Rancher course: --lab 1 to ${COURSE_LABS.length}.`,
};

/** The presets that can lend a course's lab their target. */
const SITES = ["local", "desktop", "existing", "vsphere-ubuntu", "vsphere-centos"];
const RANCHER_MIB = 4096;
const SITE_KEYS = ["target", "os", "network"];

const read = (file: string): string => readFileSync(packagePath("stacks", "labs", "course", file), "utf8");

export function coursePreset(
  { lab: number, on, name }: { lab?: string; on?: string; name?: string },
  laptop: Laptop,
): Preset {
  const lesson = /^\d+$/.test(number ?? "") ? COURSE_LABS[Number(number) - 1] : undefined;
  if (!lesson) {
    const message = number === undefined ? "The course needs the number of a lab." : `The course has no lab ${number}.`;
    throw refusal(
      "preset.unknown",
      message,
      `Add --lab with a number from 1 to ${COURSE_LABS.length}. \`labwright init --list\` shows them.`,
    );
  }
  if (on !== undefined && !SITES.includes(on))
    throw refusal("preset.unknown", `The course cannot run on "${on}".`, offerChoices(on, SITES));

  const made = (site: string): Preset => presetOn(site, lesson, { number: Number(number), name });
  const needs = (site: string): number => memoryOf(made(site), lesson);
  const near = lesson.on === "local" ? "local" : "desktop";
  const fits = needs(near) <= spareMemory(laptop);
  const site = on ?? (fits ? near : "vsphere-ubuntu");
  const inGiB = (mebibytes: number): string => `${Math.round(mebibytes / 102.4) / 10} GiB`;
  const remarks = [
    `On ${site}, this lab needs ${inGiB(needs(site))} of memory.`,
    ...(fits || (on && on !== near)
      ? []
      : [`On ${near} it needs ${inGiB(needs(near))}, and this machine has ${inGiB(spareMemory(laptop))} to spare.`]),
    ...(!on && site === "desktop"
      ? ["It runs Rancher in Docker, which takes real VMs, and so VMware Fusion or Workstation."]
      : []),
  ];
  return { ...made(site), remark: remarks.join(" ") };
}

/** A guest of `local` takes only what it uses. */
function memoryOf({ lab }: Preset, { memory }: CourseLab): number {
  const { nodes, target } = sketchPlan(lab.toJS() as Settings).plan;
  const total = sumBy(nodes, ({ size }) => size.memoryMiB);
  return target.kind === "local" && memory ? total + RANCHER_MIB : total;
}

function presetOn(on: string, lesson: CourseLab, { number, name }: { number: number; name?: string }): Preset {
  const site = findPreset(on);
  const lab = parseDocument(read(`${lesson.state}.yaml`));
  const summary = `Lab ${number} of the Rancher course: ${lesson.topic}.`;
  lab.commentBefore = ` ${summary}`;
  if (lesson.rancher) lab.setIn(["rancher", "version"], lesson.rancher);
  if (name !== undefined && lab.has("register")) lab.setIn(["register", "lab"], name);
  if (lesson.manifest) lab.set("manifests", [`${lesson.manifest}.yaml`]);
  const hasRancherNode = lab.getIn(["rancher", "install"]) === "docker" && isSeq(lab.get("nodes"));
  // A laptop gives the most only to Rancher's own node.
  if (on === "desktop" && hasRancherNode && lesson.memory === RANCHER_MEMORY)
    lab.setIn(["nodes", 0, "size", "memory"], lesson.memory);
  else if (lesson.memory && on !== "local") lab.set("size", { memory: lesson.memory });
  if (on === "existing") giveAddresses(lab);
  for (const key of SITE_KEYS.filter((key) => site.lab.has(key))) {
    const value = site.lab.get(key, true);
    lab.set(key, isMap(value) ? value.clone() : site.lab.get(key));
  }
  const files = lesson.manifest && { [`${lesson.manifest}.yaml`]: read(`${lesson.manifest}.manifest.yaml`) };
  return { name: COURSE.name, summary, lab, stack: site.stack, ...(files && { files }) };
}

/** Examples, for the user to replace. */
function giveAddresses(lab: Document): void {
  const { nodes } = lab.toJS() as { nodes: number | object[] };
  const all = typeof nodes === "number" ? Array.from({ length: nodes }, () => ({})) : nodes;
  lab.set("nodes", lab.createNode(all.map((node, index) => ({ address: `192.0.2.${11 + index}`, ...node }))));
}
