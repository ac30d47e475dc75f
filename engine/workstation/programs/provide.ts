import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { LabError, outage } from "../../contracts/error.js";
import { warn, type Context } from "../../contracts/events.js";
import { withLock } from "../lock.js";
import { cacheFolder } from "../paths.js";
import { fileOf, type Program, type Source } from "./definitions.js";
import { findOnPath, versionOf } from "./on-path.js";

/** PATH, else the cache, else the first of the program's sources that works. */
export async function provide(program: Program, context: Context): Promise<string> {
  const setbacks: string[] = [];
  for (const file of program.nodeCpu ? [] : findOnPath(program.name)) {
    const version = await versionOf(file, program, context);
    if (version === undefined || !program.fits(version)) setbacks.push(`${file} is version ${version ?? "unknown"}.`);
    // The Automation API takes a root, and looks for bin/pulumi under it.
    else if (program.name === "pulumi" && basename(dirname(file)) !== "bin") setbacks.push(`${file} is not in a bin/.`);
    else return file;
  }
  const lock = join(cacheFolder(), "programs", program.name);
  return cached(program) ?? withLock(lock, context, async () => cached(program) ?? obtain(program, setbacks, context));
}

async function obtain(program: Program, setbacks: string[], context: Context): Promise<string> {
  const { install } = await import("./install.js");
  for (const source of program.sources) {
    try {
      await install(program, source, rootOf(program, source), context);
      return executableOf(program, source);
    } catch (error) {
      context.signal.throwIfAborted();
      if (!(error instanceof LabError) || error.code === "disk.full") throw error;
      if (error.code === "download.checksum") warn(context, `${error.message} It was not used.`);
      setbacks.push(error.message);
    }
  }
  throw outage(
    "program.missing",
    [`Labwright needs ${program.name} ${program.wanted}, and cannot get it.`, ...setbacks].join(" "),
    program.advice,
    program.name,
  );
}

function cached(program: Program): string | undefined {
  return program.sources.map((source) => executableOf(program, source)).find((file) => existsSync(file));
}

function rootOf(program: Program, source: Source): string {
  const isOwnKind = !program.nodeCpu || (process.platform === "linux" && process.arch === program.nodeCpu);
  return join(
    cacheFolder(),
    "programs",
    `${program.name}-${source.version}${isOwnKind ? "" : `-linux-${program.nodeCpu}`}`,
  );
}

function executableOf(program: Program, source: Source): string {
  return join(rootOf(program, source), "bin", fileOf(program));
}
