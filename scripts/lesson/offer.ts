import { existsSync } from "node:fs";
import { Document } from "yaml";
import { refusal } from "../../engine/contracts/error.js";
import type { Context } from "../../engine/contracts/events.js";
import { count } from "../../engine/contracts/phrases.js";
import { planFromArgs } from "../../engine/lab/load.js";
import { recordedLabs } from "../../engine/lab/record.js";
import { findLesson } from "../../engine/lessons/format/find.js";
import { readLesson } from "../../engine/lessons/format/read.js";
import type { Lesson } from "../../engine/lessons/lesson.js";
import { thisLaptop } from "../../engine/targets/desktop/laptop.js";
import type { Confirm } from "../../stacks/confirm.js";
import { COURSE, coursePreset } from "../init/course.js";
import type { Preset } from "../init/presets.js";
import { writeLab } from "../init/write-lab.js";

export function lessonAt(path: string): Promise<Lesson> {
  return readLesson(findLesson(path));
}

/** Where there is no lab file, writes one that fits the lesson, and brings it up. */
export async function offerLab(file: string, lesson: Lesson, confirm: Confirm, context: Context): Promise<void> {
  if (existsSync(file)) return;
  const { course, ...settings } = lesson.lab;
  const name = freeName();
  const preset: Preset = course
    ? coursePreset({ lab: `${course}`, name }, thisLaptop())
    : { name: "lesson", summary: "", lab: new Document({ name, target: "local", nodes: 1, ...settings }) };
  preset.lab.set("name", name);
  const { nodes, target, cluster } = planFromArgs(preset.lab.toJS(), ".");
  if (course && target.kind !== "local")
    throw refusal(
      "lab.missing",
      `There is no lab file ${file}, and this lesson needs VMs.`,
      `Run \`labwright init ${COURSE.name} --lab ${course}\`, and \`labwright up\`.`,
    );
  const names = nodes.map((node) => node.name).join(", ");
  await confirm(
    `There is no lab file. This writes ${file}, and brings up ${count(nodes.length, "node")} (${names}) in containers on this machine, with ${cluster.version ? `Kubernetes ${cluster.version}` : "no cluster"}.`,
  );
  writeLab({ file }, preset);
  await (await import("../../stacks/up.js")).up(file, confirm, context);
}

function freeName(): string {
  const taken = recordedLabs();
  let number = 1;
  while (taken.includes(number === 1 ? "lesson" : `lesson${number}`)) number++;
  return number === 1 ? "lesson" : `lesson${number}`;
}
