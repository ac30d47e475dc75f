// The VMs' disks. Installing and packing are cached apart, so that editing one of our files costs no download.
import { join } from "node:path";
import { execa } from "execa";
import { connectEngine, PRIVATE } from "../../../dist/engine/targets/local/engine/index.js";
import { ensureNodeImage, ensureSystemImage } from "../../../dist/engine/targets/local/images/node-image.js";
import { imageOf, KUBERNETES } from "../guest-images.js";
import { cachedFolder } from "./cache.js";

const here = (name) => join(import.meta.dirname, name);

function madeBy(name, [script, ...others], needs) {
  return cachedFolder(name, { sources: [script, ...others], needs }, (folder, needed, { signal }) =>
    execa("unshare", ["--mount", "bash", here(script), folder, ...needed], { stdin: "ignore", cancelSignal: signal }),
  );
}

export const emulator = madeBy("qemu", ["install-qemu.sh"]);

/** Its `repository` folder holds the packages that the baseline installs. */
export const templateSystem = madeBy("template-system", ["install-template.sh", "build-common.sh"]);
export const template = madeBy("template", ["pack-template.sh", "pack-common.sh", "template"], [templateSystem]);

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
