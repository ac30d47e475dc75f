import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { withLock } from "../../../dist/engine/workstation/lock.js";
import { cacheFolder } from "../../../dist/engine/workstation/paths.js";
import { GO_BUILD } from "../../../dist/engine/workstation/programs/install.js";

const PIN = join(import.meta.dirname, "crictl");

/** Neither Debian 13 nor conda-forge has crictl, so it is built from its Go module. Returns its path. */
export async function ensureCrictl(context) {
  const digest = createHash("sha256")
    .update(readFileSync(join(PIN, "go.sum")))
    .digest("hex");
  const program = join(cacheFolder(), "programs", `test-crictl-${digest.slice(0, 16)}`);
  await withLock(program, context, async () => {
    if (existsSync(program)) return;
    const flags = [...GO_BUILD.flags, "-ldflags=-s -w", "-o", `${program}.partial`];
    const options = { cwd: PIN, env: GO_BUILD.env, cancelSignal: context.signal };
    await execa("go", ["build", ...flags, "sigs.k8s.io/cri-tools/cmd/crictl"], options);
    renameSync(`${program}.partial`, program);
  });
  return program;
}
