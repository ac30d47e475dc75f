import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { withLock } from "../../../dist/engine/workstation/lock.js";
import { cacheFolder } from "../../../dist/engine/workstation/paths.js";

export const PREFIX = "/opt/ansible";
const LOCK_FILE = join(import.meta.dirname, "ansible.lock");
const UNUSED = [
  "./include",
  "./share/man",
  "*.a",
  "*/ansible_test",
  "*/ansible/modules/cloud",
  "*/ansible/modules/network",
];

/** The packages of ansible.lock, installed for PREFIX, as a .tar.gz. */
export async function ansibleArchive(context) {
  const digest = createHash("sha256")
    .update(readFileSync(LOCK_FILE))
    .update([PREFIX, ...UNUSED].join())
    .digest("hex");
  const archive = join(cacheFolder(), "images", `test-ansible-${digest.slice(0, 12)}.tar.gz`);
  await withLock(archive, context, async () => {
    if (existsSync(archive)) return;
    const work = mkdtempSync(`${archive}.draft-`);
    const run = execa({ cwd: work, cancelSignal: context.signal });
    try {
      await run`micromamba create --yes --quiet --root-prefix ${work}/root --prefix ${work}/env --relocate-prefix ${PREFIX} --file ${LOCK_FILE}`;
      await run`tar -C env ${UNUSED.map((pattern) => `--exclude=${pattern}`)} -czf env.tar.gz .`;
      renameSync(join(work, "env.tar.gz"), archive);
    } finally {
      rmSync(work, { recursive: true, force: true });
    }
  });
  return readFileSync(archive);
}
