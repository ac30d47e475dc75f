import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import type { Path } from "../../contracts/description.js";
import { count } from "../../contracts/phrases.js";
import { invalid } from "../../spec/findings.js";
import { nearest } from "../../spec/suggest.js";
import type { Asset, Lesson, Page, Script, Step } from "../lesson.js";
import { extrasSchema, type ExtraStep } from "./extras-schema.js";
import { assetsIn, fileIn, textIn, Unusable } from "./folder.js";
import { indexSchema, pageSchema, type AssetEntry, type PageEntry } from "./index-schema.js";
import { labFor } from "./machines.js";
import { checkNames } from "./names.js";
import { readSource, type Source } from "./source.js";

export const INDEX = "index.json";
export const EXTRAS = "lesson.yaml";

const PAGE_KEYS = Object.keys(pageSchema.shape);
const IMAGE = /!\[[^\]\n]*\]\(([^\s):{]+)[)\s]|<img [^>]*?src="([^":{]+)"/g;

interface Reading {
  folder: string;
  index: Source<unknown>;
  warnings: string[];
}

/** Throws with all its mistakes. */
export async function readLesson(path: string): Promise<Lesson> {
  const folder = realpathSync(path);
  const index = readSource(folder, INDEX, join(path, INDEX), indexSchema);
  const extras = existsSync(join(folder, EXTRAS))
    ? readSource(folder, EXTRAS, join(path, EXTRAS), extrasSchema)
    : undefined;
  const reading: Reading = { folder, index, warnings: [] };
  const { title, description, details, backend } = index.value ?? {};
  const [entries, more] = [details?.steps ?? [], extras?.value?.steps ?? []];
  if (index.value && more.length > entries.length)
    extras?.refuse(
      ["steps", entries.length],
      `${INDEX} has only ${count(entries.length, "step")}.`,
      "Give each step here one there, in the same order.",
    );
  if (extras) await checkNames(more, extras);

  const imageId = backend?.imageid ?? backend?.imageId;
  const usual = imageId ? labFor(imageId) : undefined;
  if (imageId && !usual && !extras?.value?.lab)
    reading.warnings.push(
      `${index.where(["backend", "imageid"])}: The environment ${imageId} is not known, so the lesson runs on whatever lab there is.`,
    );
  const lesson: Lesson = {
    folder,
    title: title || basename(folder),
    description: description ?? "",
    intro: details?.intro ? readPage(reading, ["details", "intro"], details.intro, "") : undefined,
    steps: entries.map((entry, at) => readStep(reading, at, entry, more[at] ?? {})),
    finish: details?.finish ? readPage(reading, ["details", "finish"], details.finish, "") : undefined,
    assets: Object.entries(details?.assets ?? {}).flatMap(([host, list]) => readAssets(reading, host, list)),
    lab: extras?.value?.lab ?? usual ?? {},
    needs: extras?.value?.needs ?? [],
    warnings: reading.warnings,
  };
  const problems = [...index.problems, ...(extras?.problems ?? [])];
  if (problems.length > 0) throw invalid(`The lesson ${path}`, problems, "lesson.invalid");
  return lesson;
}

function readStep(reading: Reading, at: number, entry: PageEntry, more: ExtraStep): Step {
  const path = ["details", "steps", at];
  const verify = readNamed(reading, path, entry, "verify");
  const checks = [...(verify ? [{ run: verify.text, path: verify.path }] : []), ...(more.checks ?? [])];
  return {
    ...readPage(reading, path, entry, `Step ${at + 1}`),
    checks,
    hints: more.hints ?? [],
    solution: typeof more.solution === "string" ? [{ run: more.solution }] : more.solution,
    points: checks.length > 0 ? (more.points ?? 1) : 0,
    fault: typeof more.fault === "string" ? { id: more.fault } : more.fault,
    checkpoint: more.checkpoint ?? false,
  };
}

function readPage(reading: Reading, path: Path, entry: PageEntry, title: string): Page {
  for (const key of Object.keys(entry).filter((key) => !PAGE_KEYS.includes(key))) {
    const meant = nearest(key, PAGE_KEYS);
    if (meant)
      reading.warnings.push(
        `${reading.index.where([...path, key])}: The key ${key} does nothing. Did you mean ${meant}?`,
      );
  }
  const read = (key: string): Script | undefined => readNamed(reading, path, entry, key);
  const [text, answer] = [read("text"), read("answer")];
  if (text) warnOfImages(reading, text);
  return {
    title: entry.title || title,
    path: text?.path,
    markdown:
      (text?.text ?? "") + (answer ? `\n\n<details><summary>Solution</summary>\n\n${answer.text}\n\n</details>` : ""),
    background: read("background") ?? read("courseData"),
    foreground: read("foreground") ?? read("code"),
  };
}

function readNamed({ folder, index }: Reading, path: Path, entry: PageEntry, key: string): Script | undefined {
  const name = entry[key] as string | null | undefined;
  return name ? index.trying([...path, key], () => ({ path: name, text: textIn(folder, name) })) : undefined;
}

function warnOfImages({ folder, warnings }: Reading, { path, text }: Script): void {
  for (const found of text.matchAll(IMAGE)) {
    try {
      fileIn(folder, posix.join(dirname(path), found[1] ?? found[2] ?? ""));
    } catch (error) {
      if (!(error instanceof Unusable)) throw error;
      warnings.push(
        `${path}:${text.slice(0, found.index).split("\n").length}: ${error.message} That picture is not shown.`,
      );
    }
  }
}

function readAssets({ folder, index, warnings }: Reading, host: string, entries: AssetEntry[]): Asset[] {
  return entries.flatMap(({ file, target, chmod }, at) => {
    const path = ["details", "assets", host, at, "file"];
    const files = index.trying(path, () => assetsIn(folder, file));
    if (files?.length === 0) warnings.push(`${index.where(path)}: ${file} matches nothing in the folder assets.`);
    const number = Number(/^host0*(\d+)$/.exec(host)?.[1] ?? 1);
    return files?.length
      ? {
          host: number - 1,
          files,
          target: posix.resolve("/root", target.replace(/^~(?=\/|$)/, "/root")),
          chmod: chmod || undefined,
        }
      : [];
  });
}
