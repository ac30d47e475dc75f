// A `destroy` that ends between its last resource and the removal of its stack.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";

test("the next `destroy` removes the empty stack, its project and its dead lock", async () => {
  const lab = await makeLab({ name: "cut", nodes: 1, cluster: "none" });
  onTestFinished(() => lab.labwright(["destroy", "--yes"]).finally(lab.remove));
  const up = lab.spawnLabwright(["up"]);
  expectExit(await up);

  await lab.pulumi(["destroy", "--yes", "--stack", "cut"], {
    reject: true,
    cwd: join(lab.home, "projects", "cut"),
    env: {
      PULUMI_BACKEND_URL: pathToFileURL(join(lab.home, "state")).href,
      PULUMI_CONFIG_PASSPHRASE_FILE: join(lab.home, "passphrase"),
      PULUMI_CONFIG_PASSPHRASE: undefined,
    },
  });
  const locks = join(lab.home, "state/.pulumi/locks/organization/labwright/cut");
  mkdirSync(locks, { recursive: true });
  const holder = { pid: up.pid, username: "root", hostname: hostname(), timestamp: new Date() };
  writeFileSync(join(locks, "dead.json"), JSON.stringify(holder));

  const left = () =>
    readdirSync(lab.home, { recursive: true }).filter((path) => /^projects\/|\/(stacks|locks)\/.*\.json$/.test(path));
  expect(left()).toContain("state/.pulumi/stacks/labwright/cut.json");
  expect(expectExit(await lab.labwright(["destroy", "--json"])).json.existed).toBe(false);
  expect(left()).toEqual([]);
});
