// prepare.js [--matrix] [--vm] [FOLDER...]: all that the tests need from the network, in cached parts that run side by side.
// A setup.js anywhere below this folder is one more part. Naming folders leaves out the others' setup.js.
// With --matrix, so is a matrix-setup.js, and with --vm a vm-setup.js.
import { readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { parseArgs } from "node:util";
import { createReporter } from "../../dist/engine/report/terminal.js";
import { runTask } from "../../dist/engine/contracts/events.js";
import { connectEngine, PRIVATE } from "../../dist/engine/targets/local/engine/index.js";
import { ensureNodeImage } from "../../dist/engine/targets/local/images/node-image.js";
import { ensureProgram } from "../../dist/engine/workstation/programs.js";
import { ensureNodeProgram } from "../../dist/engine/workstation/programs/for-nodes.js";
import { ensurePackages } from "./debian.js";
import { KUBERNETES, SERVICE_PROGRAMS } from "./guest-images.js";

const PACKAGES = {
  curl: "curl",
  ip: "iproute2",
  "iptables-nft-save": "iptables",
  nft: "nftables",
  "ssh-agent": "openssh-client",
  sysctl: "procps",
};

const reporter = createReporter(process.stderr);
const interruption = new AbortController();
process.once("SIGINT", () => interruption.abort());
const context = { signal: interruption.signal, emit: (event) => reporter.listen(event) };

async function part(title, work) {
  try {
    await runTask(context, { phase: "setup", title }, work);
  } catch (error) {
    console.error(`${title}:`, error);
    process.exitCode = 1;
  }
}

function setupFiles() {
  const { values, positionals: folders } = parseArgs({
    options: { matrix: { type: "boolean" }, vm: { type: "boolean" } },
    allowPositionals: true,
  });
  const names = ["setup.js", ...Object.keys(values).map((project) => `${project}-setup.js`)];
  return readdirSync(new URL(".", import.meta.url), { recursive: true }).filter(
    (path) => names.includes(basename(path)) && (folders.length === 0 || folders.includes(dirname(path))),
  );
}

async function prepareGuests(context) {
  // Held throughout, so that the engine starts once and stops once.
  const engine = await connectEngine(context, PRIVATE);
  try {
    await Promise.all([
      part("Get the node image", (context) => ensureNodeImage(engine, KUBERNETES, context)),
      ...setupFiles().map((path) =>
        part(`Run ${path}`, async (context) => (await import(`./${path}`)).default(context)),
      ),
    ]);
  } finally {
    await engine.release();
  }
}

await part("Get Debian packages", () => ensurePackages(PACKAGES));
await Promise.all([
  ...["pulumi", "rke", "kubectl"].map((name) =>
    part(`Get ${name}`, (context) => ensureProgram(name, context, { kubernetes: KUBERNETES })),
  ),
  part("Get the services' programs", async (context) => {
    for (const name of SERVICE_PROGRAMS) await ensureNodeProgram(name, process.arch, context);
  }),
  part("Prepare the guests", prepareGuests),
]);
reporter.close();
