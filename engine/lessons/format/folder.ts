// Reads a lesson's files, and never one outside its folder.
import { readdirSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import picomatch from "picomatch";
import { codeOf, messageOf } from "../../contracts/error.js";
import { readText } from "../../workstation/user-text.js";
import type { Asset } from "../lesson.js";

const MOST_ASSETS = { files: 1000, megabytes: 100 };

/** Its message is a sentence, and it has a fix. */
export class Unusable extends Error {
  constructor(
    message: string,
    readonly fix: string,
  ) {
    super(message);
  }
}

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** `folder` has no links in its path. */
export function fileIn(folder: string, name: string): string {
  const outside = (how: string): Unusable =>
    new Unusable(`${name} ${how} the lesson's folder.`, "Put the file itself into the folder.");
  if (!isWithin(folder, resolve(folder, name))) throw outside("lies outside");
  let path: string;
  try {
    path = realpathSync(resolve(folder, name));
  } catch (error) {
    const why = ["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "")
      ? "does not exist"
      : `cannot be read: ${messageOf(error)}`;
    throw new Unusable(
      `The file ${name} ${why}.`,
      "Add the file, or correct its name. It starts at the lesson's folder.",
    );
  }
  if (!isWithin(folder, path)) throw outside("is a link that leaves");
  if (!statSync(path).isFile()) throw new Unusable(`${name} is no file.`, "Name a file.");
  return path;
}

export function textIn(folder: string, name: string): string {
  const path = fileIn(folder, name);
  try {
    return readText(path, 1);
  } catch (error) {
    throw new Unusable(`Cannot read ${name}: ${messageOf(error)}`, "Make it a text file of at most 1 MB.");
  }
}

/** A pattern may match nothing, and a name may be a folder's. */
export function assetsIn(folder: string, pattern: string): Asset["files"] {
  const glob = pattern.replace(/^\.\//, "").replace(/\/$/, "");
  if (glob.startsWith("/") || glob.split(/[/\\]/).includes(".."))
    throw new Unusable(`${pattern} lies outside the folder assets.`, "Put the file into that folder.");
  const matches = picomatch(glob, { dot: true, noextglob: true });
  const isPattern = picomatch.scan(glob).isGlob;
  const names = namesBelow(folder, "assets").filter(
    (name) => name === glob || matches(name) || name.startsWith(`${glob}/`),
  );
  if (names.length === 0 && !isPattern) fileIn(folder, `assets/${glob}`);
  const files = names.map((name) => ({ name, source: fileIn(folder, `assets/${name}`) }));
  const bytes = files.reduce((sum, { source }) => sum + statSync(source).size, 0);
  if (files.length <= MOST_ASSETS.files && bytes <= MOST_ASSETS.megabytes * 1e6) return files;
  const limit = `${MOST_ASSETS.files} files or ${MOST_ASSETS.megabytes} MB`;
  throw new Unusable(`${pattern} is more than ${limit}.`, "Have a background script fetch them.");
}

/** With slashes. A link is listed, and not followed. */
function namesBelow(folder: string, name: string): string[] {
  const path = join(folder, name);
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [];
  if (!isWithin(folder, realpathSync(path))) fileIn(folder, name);
  return readdirSync(path, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory()
      ? namesBelow(folder, `${name}/${entry.name}`).map((below) => `${entry.name}/${below}`)
      : entry.name,
  );
}
