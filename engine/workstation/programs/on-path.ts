import { createHash } from "node:crypto";
import { accessSync, constants, existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import type { Context } from "../../contracts/events.js";
import { cacheFolder } from "../paths.js";
import { executableName, type Program } from "./definitions.js";

const SMALLEST_REAL_PROGRAM = 2 ** 20;

/** Every executable of that name, in PATH's order. Relative entries are left out: they change with the folder. */
export function findOnPath(name: string): string[] {
  const folders = new Set((process.env.PATH ?? "").split(delimiter).filter(isAbsolute));
  return [...folders].map((folder) => join(folder, executableName(name))).filter(isExecutable);
}

/** Undefined if the file does not run or names no version. Runs each build once, and remembers its answer. */
export async function versionOf(file: string, program: Program, context: Context): Promise<string | undefined> {
  const note = noteFor(file);
  const remembered = note && existsSync(note) && readFileSync(note, "utf8");
  if (remembered) return remembered;

  const { execa } = await import("execa");
  const { stdout } = await execa(file, program.versionArguments, {
    env: { PULUMI_SKIP_UPDATE_CHECK: "true" },
    stdin: "ignore",
    reject: false,
    timeout: 30_000,
    cancelSignal: context.signal,
  });
  context.signal.throwIfAborted();
  const version = /\d+\.\d+\.\d+(-(alpha|beta|rc)[\w.]*)?/.exec(stdout)?.[0];
  if (note && version) {
    await mkdir(dirname(note), { recursive: true });
    await writeFile(note, version);
  }
  return version;
}

/** A version manager's shim gets no note, because its answer changes while the file stays the same. */
function noteFor(file: string): string | undefined {
  const real = realpathSync(file);
  const { size, ctimeMs } = statSync(real);
  if (size < SMALLEST_REAL_PROGRAM || basename(real) !== basename(file)) return undefined;
  const key = createHash("sha256").update(`${real} ${size} ${ctimeMs}`).digest("hex");
  return join(cacheFolder(), "programs", "versions-on-path", key);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
