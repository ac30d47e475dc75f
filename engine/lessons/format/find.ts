import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { sortBy } from "es-toolkit/array";
import { refusal } from "../../contracts/error.js";
import { listOf } from "../../contracts/phrases.js";
import { packagePath } from "../../workstation/paths.js";
import type { Lesson } from "../lesson.js";
import { isWithin } from "./folder.js";
import { structureSchema } from "./index-schema.js";
import { INDEX } from "./read.js";
import { readSource } from "./source.js";

const STRUCTURE = "structure.json";

export const OWN_LESSONS = packagePath("lessons");

export function isOurs({ folder }: Lesson): boolean {
  return isWithin(realpathSync(OWN_LESSONS), folder);
}

/** The folders of all lessons at a path, or under a name of ours, in their course's order. */
export function findLessons(given: string): { root: string; folders: string[]; warnings: string[] } {
  const named = [given, join(OWN_LESSONS, given)].find((path) => existsSync(path));
  const root = named && statSync(named).isFile() && basename(named) === INDEX ? dirname(named) : named;
  const warnings: string[] = [];
  const folders = root && statSync(root).isDirectory() ? lessonsIn(root, warnings) : [];
  if (root && folders.length > 0) return { root, folders, warnings };
  const message = root
    ? `${given} holds no lesson, which is a folder with an ${INDEX}.`
    : `There is no folder ${given}.`;
  throw refusal("lesson.missing", message, "Name a lesson's folder, or one that `labwright lesson list` shows.", given);
}

export function findLesson(given: string): string {
  const { root, folders } = findLessons(given);
  if (folders[0] === root) return root;
  const names = folders.map((folder) => join(given, folder.slice(join(root).length)));
  throw refusal("lesson.several", `${given} is a course, and not one lesson.`, `Name one of ${listOf(names)}.`, given);
}

/** Links are not followed. */
function lessonsIn(folder: string, warnings: string[]): string[] {
  const entries = readdirSync(folder, { withFileTypes: true });
  if (entries.some(({ name }) => name === INDEX)) return [folder];
  const below = entries
    .filter((entry) => entry.isDirectory() && !/^(\.|node_modules$|__MACOSX$)/.test(entry.name))
    .map(({ name }) => name)
    .sort((one, other) => one.localeCompare(other, "en", { numeric: true }));
  const order = entries.some(({ name }) => name === STRUCTURE) ? orderOf(folder, warnings) : new Map<string, number>();
  return sortBy(
    below.map((name) => ({ path: join(folder, name), place: order.get(resolve(folder, name)) ?? order.size })),
    ["place"],
  ).flatMap(({ path }) => lessonsIn(path, warnings));
}

/** A course's mistakes cost only its order. */
function orderOf(folder: string, warnings: string[]): Map<string, number> {
  const source = readSource(realpathSync(folder), STRUCTURE, join(folder, STRUCTURE), structureSchema);
  const items = source.value?.items ?? [];
  for (const [at, { path }] of items.entries()) {
    const problem = !isWithin(resolve(folder), resolve(folder, path))
      ? "lies outside the course"
      : !existsSync(join(folder, path)) && "does not exist";
    if (problem) source.refuse(["items", at, "path"], `${path} ${problem}.`, "");
  }
  warnings.push(...source.problems.map(({ file, line, message }) => `${file}:${line}: ${message}`));
  return new Map(items.map(({ path }, at) => [resolve(folder, path), at]));
}
