import { createHash } from "node:crypto";
import { createReadStream, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { join as shellWords } from "shlex";
import { lastOutput, putFiles, removeContainer, unlessMissing } from "../../dist/engine/targets/local/docker.js";
import { connectEngine, PRIVATE } from "../../dist/engine/targets/local/engine/index.js";
import { systemArchive } from "../../dist/engine/targets/local/images/layers.js";
import { ensureNodeImage, nodeImageName } from "../../dist/engine/targets/local/images/node-image.js";
import { withLock } from "../../dist/engine/workstation/lock.js";
import { cacheFolder } from "../../dist/engine/workstation/paths.js";
import { testContext } from "./context.js";

export const KUBERNETES = "1.30.3";
export const SERVICE_PROGRAMS = ["local-path-provisioner", "metrics-server", "kube-router"];

const CHANGE_SYSTEM = fileURLToPath(new URL("change-system.sh", import.meta.url));
const RECIPE_LABEL = "labwright.test.recipe";

/** The image that `deriveImage` made under this name. "node" is the local target's own. */
export function imageOf(name) {
  const node = nodeImageName(KUBERNETES);
  return name === "node" ? node : `labwright-test/${name}:${node.split(":")[1]}`;
}

/**
 * For a setup.js: the node image, less the Debian packages in `remove`, plus `packages` and `files`, after `script`.
 * The script runs under `sh -eu`, as root, with the network and with apt's lists. No service is running.
 */
export async function deriveImage({ name, ...changes }, context = testContext()) {
  const recipe = recipeOf(changes);
  const digest = createHash("sha256").update(recipe).update(readFileSync(CHANGE_SYSTEM)).digest("hex");
  const engine = await connectEngine(context, PRIVATE);
  try {
    const node = await ensureNodeImage(engine, KUBERNETES, context);
    const image = imageOf(name);
    await withLock(join(cacheFolder(), "images", `test-${name}`), context, async () => {
      const found = await unlessMissing(engine.docker.getImage(image).inspect());
      if (found?.Config.Labels?.[RECIPE_LABEL] === digest) return;
      console.error(`Deriving the guest image "${name}"`);
      await removeEarlier(engine.docker, image);
      await build(engine, { node, image, recipe, digest }, context);
    });
    return image;
  } finally {
    await engine.release();
  }
}

/** From `{"/path": text | {content, mode}}`. */
export function fileList(files) {
  return Object.entries(files).map(([path, file]) => ({
    path,
    mode: 0o644,
    ...(file.content === undefined ? { content: file } : file),
  }));
}

function recipeOf({ packages = [], remove = [], files = {}, script = "" }) {
  const apt = (verb, names) =>
    names.length > 0 ? [shellWords(["apt-get", verb, "-qy", "--no-install-recommends", ...names])] : [];
  const write = ({ path, content, mode }) => [
    shellWords(["mkdir", "-p", posix.dirname(path)]),
    `echo '${Buffer.from(content).toString("base64")}' | base64 -d >${shellWords([path])}`,
    shellWords(["chmod", mode.toString(8), path]),
  ];
  return [
    "export DEBIAN_FRONTEND=noninteractive PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin TMPDIR=/tmp",
    "printf '#!/bin/sh\\nexit 101\\n' >/usr/sbin/policy-rc.d && chmod 755 /usr/sbin/policy-rc.d",
    "apt-get update -q",
    ...apt("purge", remove),
    ...apt("install", packages),
    // Packages fill these in, and every guest must make its own.
    ": >/etc/machine-id && rm -f /var/lib/dbus/machine-id /etc/ssh/ssh_host_*",
    ...fileList(files).flatMap(write),
    shellWords(["sh", "-eu", "-c", script]),
    "apt-get clean && rm -rf /usr/sbin/policy-rc.d /var/lib/apt/lists/*",
    "",
  ].join("\n");
}

/** The engine has no way out, so the recipe runs beside it, and only the difference goes onto the node image. */
async function build({ docker, builder }, { node, image, recipe, digest }, context) {
  const work = mkdtempSync(join(cacheFolder(), "images", "test-draft-"));
  let container;
  try {
    writeFileSync(join(work, "recipe.sh"), recipe);
    const system = await systemArchive(builder, context);
    const namespaces = ["--mount", "--uts", "--ipc", "--pid", "--fork", "--kill-child"];
    await execa("unshare", [...namespaces, "bash", CHANGE_SYSTEM, system, work], { stdin: "ignore" });

    container = await docker.createContainer({
      Image: node,
      Cmd: ["sh", "-ec", "xargs -0 rm -rf </deleted; rm /deleted"],
      Tty: true,
      HostConfig: { NetworkMode: "none" },
    });
    await putFiles(container, [{ path: "/deleted", content: readFileSync(join(work, "deleted")) }]);
    await container.start();
    if ((await container.wait()).StatusCode !== 0) throw new Error(await lastOutput(container));
    await container.putArchive(createReadStream(join(work, "changed.tar")), { path: "/" });
    const [repo, tag] = image.split(":");
    await container.commit({ repo, tag, changes: `LABEL ${RECIPE_LABEL}=${digest}` });
  } finally {
    if (container) await removeContainer(container);
    rmSync(work, { recursive: true, force: true });
  }
}

async function removeEarlier(docker, image) {
  for (const { Id } of await docker.listImages({ filters: { reference: [image.split(":")[0]] } })) {
    // The engine refuses while a guest still uses it.
    await docker
      .getImage(Id)
      .remove()
      .catch(() => {});
  }
}
