// npm run test:install -- [tarball] [git] [--no-lab]: installs the last commit as a user would, from npm's registry, and
// brings a lab and its portal up with each install. It runs on the Node that it is started with.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { execa } from "execa";
import { packagePath } from "../../dist/engine/workstation/paths.js";
import { ensureProgram } from "../../dist/engine/workstation/programs.js";
import { testContext } from "../support/context.js";
import { ensurePackages } from "../support/debian.js";
import { makeLab } from "../support/lab.js";

const { values, positionals } = parseArgs({ options: { "no-lab": { type: "boolean" } }, allowPositionals: true });
const GIT_URL = `git+${pathToFileURL(packagePath()).href}#${(await execa({ cwd: packagePath() })`git rev-parse HEAD`).stdout}`;

const SOURCES = {
  async tarball(run) {
    const [{ filename }] = JSON.parse((await run`npm pack --json --silent ${GIT_URL}`).stdout);
    return `./${filename}`;
  },
  git: () => GIT_URL,
};

const PROJECT = `name: mine
runtime: { name: nodejs, options: { typescript: false } }
main: index.mjs
plugins: { providers: [{ name: labwright, path: ./node_modules/labwright/bin }] }
`;
const PROGRAM = `import { Lab } from "labwright";

const lab = new Lab("mine", { name: "mine" });

export const { kubeconfig, urls, gates } = lab;
`;
const TYPED = `${PROGRAM}
import "labwright/testing";
import "labwright/upstream";
// @ts-expect-error There is no such key.
new Lab("other", { name: "other", node: 1 });
`;

function requireGates(results) {
  assert(results.some(({ id }) => id === "ingress.url"));
  assert.deepEqual(
    results.filter(({ status }) => status !== "pass"),
    [],
  );
}

async function bringUp(lab, run) {
  // Only the install has the network.
  const offline = (script, ...args) => run`unshare --net sh -ec ${`ip link set lo up; ${script}`} sh ${args}`;
  const byCommand = await offline(
    `trap 'npx labwright destroy --yes >&2' EXIT; npx labwright up --json; "$1" "$2" >&2`,
    ...[process.execPath, packagePath("test/install/portal.js")],
  );
  requireGates(JSON.parse(byCommand.stdout).checks);

  writeFileSync(join(lab.folder, "Pulumi.yaml"), PROJECT);
  writeFileSync(join(lab.folder, "index.mjs"), PROGRAM);
  const script = `{ "$1" stack init dev; trap '"$1" destroy --yes --skip-preview >&2' EXIT; "$1" up --yes --skip-preview; } >&2
    "$1" stack output --json --show-secrets`;
  requireGates(JSON.parse((await offline(script, await ensureProgram("pulumi", testContext()))).stdout).gates);
}

if (!values["no-lab"]) await ensurePackages({ chromium: "chromium" });
for (const name of positionals.length > 0 ? positionals : Object.keys(SOURCES)) {
  const lab = await makeLab();
  const run = execa({
    cwd: lab.folder,
    stdin: "ignore",
    env: { ...lab.env, ...lab.pulumiEnv, LABWRIGHT_ENGINE: "private" },
  });
  try {
    await run`npm init --yes`;
    await run`npm install --no-audit --no-fund ${await SOURCES[name](run)}`;
    await run`npx labwright init`;
    await run`npx labwright validate`;
    writeFileSync(join(lab.folder, "typed.mts"), TYPED);
    await run`${process.execPath} ${packagePath("node_modules/typescript/bin/tsc")} --noEmit --strict --skipLibCheck --module nodenext typed.mts`;
    if (!values["no-lab"]) await bringUp(lab, run);
    console.log(
      `${name}, Node ${process.version}: ${values["no-lab"] ? "installed, with types" : "both labs passed their gates"}`,
    );
  } finally {
    lab.remove();
  }
}
