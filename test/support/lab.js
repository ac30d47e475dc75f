import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { execa } from "execa";
import { stringify } from "yaml";
import { ensureProgram } from "../../dist/engine/workstation/programs.js";
import { testContext } from "./context.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const COMMAND = join(ROOT, "bin", "labwright");

/**
 * A user's folder with `lab.yaml` in it (none if `lab` is undefined), and an empty LABWRIGHT_HOME. The methods that
 * run a program take execa's options, and never reject. With `scratch`, it is the same user each time.
 */
export async function makeLab(lab, scratch = realpathSync(mkdtempSync(join(tmpdir(), "lab-")))) {
  const [home, folder, backend] = ["home", "project", "backend"].map((name) => join(scratch, name));
  for (const path of [home, folder, backend]) mkdirSync(path, { recursive: true });
  const file = join(folder, "lab.yaml");
  const write = (content) => writeFileSync(file, typeof content === "string" ? content : stringify(content));
  if (lab !== undefined) write(lab);

  const env = { LABWRIGHT_HOME: home, PULUMI_HOME: join(scratch, "pulumi") };
  /** The shell of someone who runs `pulumi` by hand. Pass it to `labwright` too, for a lab that `pulumi up` made. */
  const pulumiEnv = {
    PULUMI_BACKEND_URL: pathToFileURL(backend).href,
    PULUMI_CONFIG_PASSPHRASE: "the passphrase of a test lab",
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
    PATH: [join(ROOT, "test", "support"), process.env.PATH].join(delimiter),
  };
  const start = (program, args, options) =>
    execa(program, args, {
      cwd: folder,
      reject: false,
      all: true,
      ...(options.input === undefined && { stdin: "ignore" }),
      ...options,
      env: { ...env, ...options.env },
    });

  return {
    home,
    folder,
    file,
    backend,
    env,
    pulumiEnv,
    write,

    async labwright(args, options = {}) {
      return withJson(args, await start(process.execPath, [COMMAND, ...args], options));
    },

    /** Returns at once. `killGroup()` ends the command and its process group, as a closed terminal or a CI timeout can. */
    spawnLabwright(args, options = {}) {
      const running = start(process.execPath, [COMMAND, ...args], { ...options, detached: true });
      return Object.assign(running, { killGroup: (signal = "SIGKILL") => process.kill(-running.pid, signal) });
    },

    async pulumi(args, options = {}) {
      const program = await ensureProgram("pulumi", testContext());
      return withJson(args, await start(program, args, { ...options, env: { ...pulumiEnv, ...options.env } }));
    },

    installPackage: () => linkPackages(folder),

    /** Deletes the files. Destroy the lab first. */
    remove: () => rmSync(scratch, { recursive: true, force: true }),
  };
}

function withJson(args, result) {
  const ownArgs = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  if (!ownArgs.includes("--json")) return result;
  try {
    return Object.assign(result, { json: JSON.parse(result.stdout) });
  } catch (cause) {
    throw new Error(`${result.command} did not print one JSON document:\n${result.all}`, { cause });
  }
}

/** What `npm install` would do, from this checkout's packages. */
function linkPackages(folder) {
  const manifestIn = (path) => JSON.parse(readFileSync(join(path, "package.json"), "utf8"));
  const link = (name, target) => {
    const path = join(folder, "node_modules", name);
    mkdirSync(dirname(path), { recursive: true });
    if (!existsSync(path)) symlinkSync(target, path);
  };
  link("labwright", ROOT);
  for (const [name, path] of Object.entries(manifestIn(ROOT).bin)) link(join(".bin", name), join(ROOT, path));

  const { dependencies, devDependencies } = existsSync(join(folder, "package.json")) ? manifestIn(folder) : {};
  const names = new Set(["@pulumi/pulumi", ...Object.keys({ ...dependencies, ...devDependencies })]);
  for (const name of names) link(name, join(ROOT, "node_modules", name));
}
