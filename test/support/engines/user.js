import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { cacheFolder, packagePath } from "../../../dist/engine/workstation/paths.js";
import { ensureProgram } from "../../../dist/engine/workstation/programs.js";
import { ensureNodeProgram } from "../../../dist/engine/workstation/programs/for-nodes.js";
import { testContext } from "../context.js";
import { KUBERNETES, SERVICE_PROGRAMS } from "../guest-images.js";
import { DOCKER_GROUP } from "./sandbox.js";

export const USER = 61_002;
const FOR_NODES = ["helm", "crictl", ...SERVICE_PROGRAMS];

/**
 * Someone who is not root but is in the engine's group, with the package installed outside their home. Their cache has
 * the files whose making takes the network, and the rest is theirs to build.
 */
export async function makeUser(engine) {
  const scratch = mkdtempSync("/var/tmp/labwright-user-");
  const [home, installed] = [join(scratch, "home"), join(scratch, "package")];
  const cache = join(home, ".cache", "labwright");
  for (const folder of [installed, join(cache, "images"), join(cache, "programs")])
    mkdirSync(folder, { recursive: true });
  const copy = (paths, to) => execa("cp", ["-r", "--reflink=auto", ...paths, to]);
  const images = readdirSync(join(cacheFolder(), "images")).filter((name) => /^(debian|base)-\w+\.tar$/.test(name));
  await copy([join(cacheFolder(), "downloads")], cache);
  for (const name of images) await copy([join(cacheFolder(), "images", name)], join(cache, "images"));
  const programs = await Promise.all([
    ...["pulumi", "rke", "kubectl"].map((name) => ensureProgram(name, testContext(), { kubernetes: KUBERNETES })),
    ...FOR_NODES.map((name) => ensureNodeProgram(name, process.arch, testContext())),
  ]);
  for (const root of programs.map((file) => dirname(dirname(file))))
    if (root.startsWith(cacheFolder())) await copy([root], join(cache, "programs", basename(root)));
  // Node and Pulumi look the user up. Only the user's own commands see this list.
  const passwd = join(scratch, "passwd");
  writeFileSync(passwd, `${readFileSync("/etc/passwd", "utf8")}student:x:${USER}:${USER}::${home}:/bin/sh\n`);
  await execa("chown", ["-R", `${USER}:${USER}`, scratch]);

  /** Returns what runs `labwright` in the lab's folder. `options` can name another `socket`, or other `groups`. */
  function lab(content) {
    const folder = join(home, content.name);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "lab.yaml"), stringify(content));
    return async (args, { socket = engine.socket, groups = [DOCKER_GROUP] } = {}) => {
      await execa("chown", [`${USER}:${USER}`, folder]);
      const asUser = ["setpriv", `--reuid=${USER}`, `--regid=${USER}`, `--groups=${[USER, ...groups]}`];
      const mounts = 'mount --bind -o ro "$1" "$2"; mount --bind "$3" /etc/passwd; shift 3; exec "$@"';
      const install = ["unshare", "--mount", "sh", "-ec", mounts, "sh", packagePath(), installed, passwd];
      const command = [process.execPath, join(installed, "bin", "labwright"), ...args];
      const { PATH, LABWRIGHT_PATIENCE } = process.env;
      const env = { PATH, LABWRIGHT_PATIENCE, HOME: home, DOCKER_HOST: `unix://${socket}` };
      const options = { cwd: folder, env, extendEnv: false };
      return engine.beside([...install, ...asUser, ...command], options);
    };
  }

  return { home, cache, lab, remove: () => rmSync(scratch, { recursive: true, force: true }) };
}
