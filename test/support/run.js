// run.js [--no-setup] [--record=FOLDER] GROUP... [VITEST_ARGUMENTS...]
// Sets up with the network, runs the tests without it, and fails if they changed this machine.
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { partition } from "es-toolkit";
import { execa } from "execa";
import { GROUPS, needsVm } from "./groups.js";
import { hostChanges, recordHostState } from "./host-state.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PROJECTS = ["unit", "simulated", "e2e", ...Object.keys(GROUPS)];

const [own, given] = partition(process.argv.slice(2), (word) => /^--(no-setup|record=)/.test(word));
const [named, others] = partition(given, (word) => word === "all" || PROJECTS.includes(word));
const projects = named.includes("all") ? PROJECTS : named;
const recordTo = own.find((word) => word.startsWith("--record="))?.slice("--record=".length);

if (projects.length === 0) {
  console.error(`Name one or more of: ${PROJECTS.join(", ")}, all.`);
  process.exit(2);
}
if (process.platform !== "linux" || process.getuid() !== 0) {
  console.error("These tests boot guests in namespaces, which takes root on Linux. `npm run test:unit` does not.");
  process.exit(3);
}

// Ctrl-C reaches the children too. This process stays, to see them out.
process.on("SIGINT", () => {});
const run = execa({ cwd: ROOT, stdio: "inherit", reject: false, extendEnv: false });

if (!own.includes("--no-setup")) {
  const env = { ...process.env, LABWRIGHT_ENGINE: "private" };
  // CI runs `machines` too, which therefore needs no more than `npm test` does.
  const slow = projects.filter((name) => name in GROUPS && name !== "machines");
  const flags = [...new Set(slow.map((name) => (needsVm(name) ? "--vm" : "--matrix")))];
  if ((await run({ env })`${process.execPath} test/support/prepare.js ${flags}`).failed) process.exit(1);
}

if (recordTo) mkdirSync(recordTo, { recursive: true });
const before = recordHostState();
const vitest = [
  process.execPath,
  "node_modules/vitest/vitest.mjs",
  "run",
  ...projects.map((name) => `--project=${name}`),
  ...others,
];
const tests = await run({
  env: testEnvironment(),
})`unshare --net sh -c ${'ip link set lo up && exec "$@"'} sh ${vitest}`;
const changes = hostChanges(before, recordHostState());

if (changes.length > 0) console.error(["The tests changed this machine:", ...changes].join("\n  "));
process.exit(tests.failed || changes.length > 0 ? 1 : 0);

function testEnvironment() {
  // Sockets in the file system cross network namespaces, so the user's engine and agent are hidden too.
  const unwanted = /^((https?|all|no)_proxy|DOCKER_.*|SSH_AUTH_SOCK|PULUMI_.*)$/i;
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !unwanted.test(name))),
    LABWRIGHT_ENGINE: "private",
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
    ...(recordTo && {
      RECORD_TO: resolve(recordTo),
      NODE_OPTIONS: `--import=${new URL("recordings/hook.js", import.meta.url)}`,
    }),
    AWS_EC2_METADATA_DISABLED: "true",
  };
}
