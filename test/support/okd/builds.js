import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { osRelease } from "../packages/recipes.js";
import { PYTHON } from "./release.js";

const ON_HELPER = "/usr/lib/okd-stand-in";

const toolPath = (name) => join(import.meta.dirname, "tools", name);
const tool = (name) => ({ content: readFileSync(toolPath(name)), mode: 0o755 });
const linesIn = (text) => text.split("\n").length - 1;

/** The two places where an ISO can be built, this machine and a helper VM, and the controls of the installer in both. */
export function prepareBuilds(release) {
  const toolsPath = mkdtempSync(join(tmpdir(), "okd-tools-"));
  const control = (name) => join(toolsPath, "controls", name);
  copyFileSync(toolPath("nmstatectl"), join(toolsPath, "nmstatectl"));
  mkdirSync(join(toolsPath, "controls"));
  for (const name of ["builds", "failure"]) writeFileSync(control(name), "");

  const helpers = new Map();
  // A helper that is off or gone keeps its last count.
  const onHelpers = (work) => Promise.allSettled([...helpers.values()].map(work));

  return {
    toolsPath,
    watch: (id, exec) => helpers.set(id, { builds: 0, ...helpers.get(id), exec }),

    helperFiles: () => ({
      "/etc/os-release": osRelease("centos", "9", "CentOS Stream 9"),
      "/usr/bin/dnf": tool("dnf"),
      [`${ON_HELPER}/nmstatectl`]: tool("nmstatectl"),
      [`${ON_HELPER}/controls/builds`]: { content: "", mode: 0o666 },
      [`${ON_HELPER}/controls/failure`]: readFileSync(control("failure"), "utf8"),
      ...mirrorFiles(release),
    }),

    async count() {
      await onHelpers(async (helper) => {
        const { stdout } = await helper.exec(["cat", `${ON_HELPER}/controls/builds`]);
        helper.builds = Math.max(helper.builds, linesIn(stdout));
      });
      const helper = [...helpers.values()].reduce((sum, { builds }) => sum + builds, 0);
      return { workstation: linesIn(readFileSync(control("builds"), "utf8")), helper };
    },

    async fail(message = "") {
      writeFileSync(control("failure"), message);
      await onHelpers(({ exec }) => exec(["sh", "-c", `printf %s "$0" >${ON_HELPER}/controls/failure`, message]));
    },

    remove: () => rmSync(toolsPath, { recursive: true, force: true }),
  };
}

/** A real release's URL works from a helper too, so the helper serves a copy on its own loopback. */
function mirrorFiles({ files, port }) {
  const folder = `${ON_HELPER}/release`;
  return {
    ...Object.fromEntries(Object.entries(files).map(([path, content]) => [folder + path, { content }])),
    "/etc/systemd/system/okd-release.service": `[Service]\nExecStart=${PYTHON} -m http.server -b 127.0.0.1 -d ${folder} ${port}\n`,
    "/etc/systemd/system/multi-user.target.d/okd-release.conf": "[Unit]\nWants=okd-release.service\n",
  };
}
