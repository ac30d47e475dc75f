// The first release, built from this repository's own history.
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { cacheFolder, packagePath } from "../../../dist/engine/workstation/paths.js";

const COMMIT = "c3fe82b";
export const RELEASE = join(cacheFolder(), `test-release-${COMMIT}`);

const BUILD_IMAGE = `
  import { connectEngine } from "./dist/engine/targets/local/engine.js";
  import { ensureNodeImage } from "./dist/engine/targets/local/node-image.js";
  const context = { signal: new AbortController().signal, emit() {} };
  const engine = await connectEngine(context, "private");
  await ensureNodeImage(engine, "1.30.3", context).finally(() => engine.release());`;

export async function ensureRelease() {
  if (!existsSync(RELEASE)) {
    const draft = `${RELEASE}.draft`;
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(draft, { recursive: true });
    await execa({ cwd: packagePath(), buffer: false })`git archive ${COMMIT}`.pipe`tar -x -C ${draft}`;
    await execa({ cwd: draft })`npm ci --no-audit --no-fund`;
    renameSync(draft, RELEASE);
  }
  await execa({ cwd: RELEASE })`${process.execPath} --input-type=module -e ${BUILD_IMAGE}`;
}

/** Runs its command in a lab of `makeLab`. */
export function released(lab, args) {
  const options = { cwd: lab.folder, env: lab.env, reject: false, all: true, stdin: "ignore" };
  return execa(process.execPath, [join(RELEASE, "bin", "labwright"), ...args], options);
}
