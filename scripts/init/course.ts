import { readFileSync } from "node:fs";
import { isMap, parseDocument } from "yaml";
import { refusal } from "../../engine/contracts/error.js";
import { offerChoices } from "../../engine/spec/suggest.js";
import { packagePath } from "../../engine/workstation/paths.js";
import { COURSE_LABS } from "./course-labs.js";
import { findPreset, type Preset } from "./presets.js";

export const COURSE = {
  name: "rancher-course",
  summary: `The start of a lab of the Rancher course: --lab 1 to ${COURSE_LABS.length}.`,
};

/** Presets whose machines are made, so that they can lend a course's lab their target. */
const SITES = ["local", "vsphere-ubuntu", "vsphere-centos"];
const SITE_KEYS = ["target", "os", "network"];

const read = (file: string): string => readFileSync(packagePath("stacks", "labs", "course", file), "utf8");

export function coursePreset({ lab: number, on, name }: { lab?: string; on?: string; name?: string }): Preset {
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

  const site = findPreset(on ?? lesson.on);
  const lab = parseDocument(read(`${lesson.state}.yaml`));
  const summary = `Lab ${Number(number)} of the Rancher course: ${lesson.topic}.`;
  lab.commentBefore = ` ${summary}`;
  if (lesson.rancher) lab.setIn(["rancher", "version"], lesson.rancher);
  if (name !== undefined && lab.has("register")) lab.setIn(["register", "lab"], name);
  if (lesson.manifest) lab.set("manifests", [`${lesson.manifest}.yaml`]);
  if (lesson.memory && site.name !== "local") lab.set("size", { memory: lesson.memory });
  for (const key of SITE_KEYS.filter((key) => site.lab.has(key))) {
    const value = site.lab.get(key, true);
    lab.set(key, isMap(value) ? value.clone() : site.lab.get(key));
  }
  const files = lesson.manifest && { [`${lesson.manifest}.yaml`]: read(`${lesson.manifest}.manifest.yaml`) };
  return { name: COURSE.name, summary, lab, stack: site.stack, ...(files && { files }) };
}
