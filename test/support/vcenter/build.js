import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { withLock } from "../../../dist/engine/workstation/lock.js";
import { cacheFolder } from "../../../dist/engine/workstation/paths.js";
import { GO_BUILD } from "../../../dist/engine/workstation/programs/install.js";

const SOURCE = import.meta.dirname;

/** Builds the simulator unless the cache has one from the same Go source, and returns its path. */
export async function ensureSimulator(context) {
  const hash = createHash("sha256");
  const files = readdirSync(SOURCE).filter((name) => /\.go$|^go\.(mod|sum)$/.test(name));
  for (const name of files.sort()) hash.update(name).update(readFileSync(join(SOURCE, name)));
  const program = join(cacheFolder(), "programs", `test-vcenter-${hash.digest("hex").slice(0, 16)}`);
  await withLock(program, context, async () => {
    if (existsSync(program)) return;
    const options = { cwd: SOURCE, env: GO_BUILD.env, cancelSignal: context.signal };
    await execa("go", ["build", ...GO_BUILD.flags, "-ldflags=-s -w", "-o", `${program}.partial`, "."], options);
    renameSync(`${program}.partial`, program);
  });
  return program;
}
