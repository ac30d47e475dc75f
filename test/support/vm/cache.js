import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { withLock } from "../../../dist/engine/workstation/lock.js";
import { cacheFolder } from "../../../dist/engine/workstation/paths.js";

/**
 * A folder of the cache, named after all that goes into it: `sources` are files and folders beside this file, `needs`
 * are other such folders, and `values` are strings. `ensure` makes it, and `use` fails unless it has been made.
 */
export function cachedFolder(name, { sources, needs = [], values = [] }, make) {
  const hash = createHash("sha256").update([...needs.map(({ path }) => basename(path)), ...values].join());
  const add = (source) => {
    const path = join(import.meta.dirname, source);
    if (statSync(path).isFile()) hash.update(`${source}\0`).update(readFileSync(path));
    else for (const entry of readdirSync(path).sort()) add(`${source}/${entry}`);
  };
  sources.forEach(add);
  const parent = join(cacheFolder(), "test-vms", name);
  const path = join(parent, hash.digest("hex").slice(0, 12));

  return {
    path,
    use() {
      if (!existsSync(path)) throw new Error(`${path} is missing. \`npm run test:group -- vm-boot\` makes it.`);
      return path;
    },
    async ensure(context) {
      const needed = await Promise.all(needs.map((need) => need.ensure(context)));
      await withLock(parent, context, async () => {
        if (existsSync(path)) return;
        // Earlier versions take gigabytes.
        rmSync(parent, { recursive: true, force: true });
        mkdirSync(`${path}.draft`, { recursive: true });
        await make(`${path}.draft`, needed, context);
        renameSync(`${path}.draft`, path);
      });
      return path;
    },
  };
}
