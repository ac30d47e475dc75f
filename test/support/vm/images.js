// The VMs' disks. Installing and packing are cached apart, so that editing one of our files costs no download.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { connectEngine, PRIVATE } from "../../../dist/engine/targets/local/engine/index.js";
import { ensureNodeImage, ensureSystemImage } from "../../../dist/engine/targets/local/images/node-image.js";
import { imageOf, KUBERNETES } from "../guest-images.js";
import { cachedFolder } from "./cache.js";

const here = (name) => join(import.meta.dirname, name);

function madeBy(name, [script, ...others], needs, values = []) {
  return cachedFolder(name, { sources: [script, ...others], needs, values }, (folder, needed, { signal }) =>
    execa("unshare", ["--mount", "bash", here(script), folder, ...needed, ...values], {
      stdin: "ignore",
      cancelSignal: signal,
    }),
  );
}

export const emulator = madeBy("qemu", ["install-qemu.sh"]);

/** Its `repository` folder holds the packages that the baseline installs. */
export const templateSystem = madeBy("template-system", ["install-template.sh", "build-common.sh"]);
export const template = madeBy("template", ["pack-template.sh", "pack-common.sh", "template"], [templateSystem]);

const byHand = [madeBy("by-hand-system", ["install-by-hand.sh", "build-common.sh"])];
const byRecipe = (name, recipe) => madeBy(name, ["pack-recipe.sh", "pack-common.sh", "template"], byHand, [recipe]);
const MANUAL = readFileSync(here("../../../docs/templates.md"), "utf8");

export const recipes = {
  documented: byRecipe("recipe", /^## Debian\n[^]*?```sh\n([^]*?)```/m.exec(MANUAL)[1]),
  // What release 0.1 told its users.
  withIfupdown: byRecipe(
    "recipe-with-ifupdown",
    `apt-get update && apt-get install -y open-vm-tools cloud-init cloud-guest-utils sudo openssh-server
    echo 'datasource_list: [VMware]' > /etc/cloud/cloud.cfg.d/90-vmware.cfg
    cloud-init clean --logs --machine-id`,
  ),
};

const withDocker = [madeBy("workstation-system", ["install-workstation.sh", "build-common.sh"])];
export const workstation = madeBy("workstation", ["pack-workstation.sh", "pack-common.sh", "workstation"], withDocker);

/** The workstation's /var/lib/docker, with the images of the `local` target. */
export const dockerData = cachedFolder(
  "docker-data",
  { sources: ["pack-images.sh"], needs: withDocker, values: [imageOf("node")] },
  async (folder, needed, context) => {
    const engine = await connectEngine(context, PRIVATE);
    try {
      const names = [await ensureSystemImage(engine, context), await ensureNodeImage(engine, KUBERNETES, context)];
      const namespaces = ["--mount", "--net", "--uts", "--ipc", "--pid", "--fork", "--kill-child"];
      await execa("unshare", [...namespaces, "bash", here("pack-images.sh"), folder, ...needed], {
        input: await engine.docker.getImages({ names }),
        cancelSignal: context.signal,
      });
    } finally {
      await engine.release();
    }
  },
);
