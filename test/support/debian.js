import { execa } from "execa";
import { findOnPath } from "../../dist/engine/workstation/programs/on-path.js";

// Shared with the image build scripts, which may be installing at the same moment.
const APT_LOCK = "/var/tmp/labwright-apt.lock";

/** Takes `{program: debianPackage}`, and installs on this machine the packages whose programs are missing. */
export async function ensurePackages(packagesByProgram) {
  const missing = Object.entries(packagesByProgram)
    .filter(([program]) => findOnPath(program).length === 0)
    .map(([, name]) => name);
  if (missing.length === 0) return;
  const apt = execa({ env: { DEBIAN_FRONTEND: "noninteractive" }, stdin: "ignore" });
  // One unreachable repository must not stop the set-up. A package that is really missing does.
  await apt({ reject: false })`flock ${APT_LOCK} apt-get update`;
  await apt`flock ${APT_LOCK} apt-get install --yes --no-install-recommends -o DPkg::Lock::Timeout=300 ${missing}`;
}
