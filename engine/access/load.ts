// Images pass through a file on each side, so memory does not grow with them.
import { statSync } from "node:fs";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { uniq } from "es-toolkit";
import { execa } from "execa";
import { LabError, refusal } from "../contracts/error.js";
import { runTask, type Context } from "../contracts/events.js";
import type { Host } from "../contracts/host.js";
import { endOf, scriptCommand } from "../host/commands.js";
import { sideBySide } from "../host/side-by-side.js";
import { upload } from "../host/upload.js";
import { withFleet } from "../lab/fleet.js";
import type { Lab } from "../lab/lab.js";
import { WHOLE_TREE } from "../workstation/busy-files.js";
import { sha256Of } from "../workstation/checksums.js";
import { cacheFolder } from "../workstation/paths.js";
import { findOnPath } from "../workstation/programs/on-path.js";

const LOAD_SECONDS = 3600;
const LOOKS_LIKE_FILE = /\.(tar|tgz|gz)$|^[.~/\\]|^[a-z]:\\/i;
// Prints "image NAME" for each. kubelet may use Docker or a containerd, and a student may use both.
const IMPORT = `set -e; trap 'rm -f "$1"' EXIT
rke2=/var/lib/rancher/rke2/bin/ctr stores=0
import() { gzip -cdf "$file" | "$@" --namespace k8s.io images import - >/dev/null; stores=1; }
file=$1
if docker version >/dev/null 2>&1; then
  loaded=$(docker load --quiet --input "$file"); stores=1
  for image in $(echo "$loaded" | sed -n 's/^Loaded image: //p'); do
    cpu=$(docker image inspect --format '{{.Architecture}}' "$image") own=$(docker version --format '{{.Server.Arch}}')
    [ "$cpu" = "$own" ] || { echo "$image is for $cpu, and the node is $own. Build it with --platform linux/$own." >&2; exit 1; }
    echo "image $image"
  done
fi
if [ -S /run/k3s/containerd/containerd.sock ]; then import "$([ -x $rke2 ] && echo $rke2 || echo ctr)" --address /run/k3s/containerd/containerd.sock
elif pgrep -f -- '^[^ ]*kubelet .*unix:///run/containerd/containerd.sock' >/dev/null; then import ctr
elif [ -S /run/crio/crio.sock ]; then podman load --quiet --input "$file" >/dev/null; stores=1; fi
[ $stores = 1 ] || { echo "Neither Docker nor containerd runs there." >&2; exit 1; }`;

/** Each source is an archive, or the name of an image in this machine's Docker or Podman. */
export async function loadImages(
  lab: Lab,
  sources: string[],
  context: Context,
): Promise<{ images: string[]; nodes: string[] }> {
  const isFile = (source: string): boolean => Boolean(statSync(source, { throwIfNoEntry: false })?.isFile());
  const missing = sources.find((source) => !isFile(source) && LOOKS_LIKE_FILE.test(source));
  if (missing)
    throw refusal(
      "load.missing",
      `There is no file ${missing}.`,
      "Name an archive from `docker save`, or an image.",
      missing,
    );
  const names = sources.filter((source) => !isFile(source));
  const nodes = lab.plan.nodes.map(({ name }) => name).filter((name) => lab.machines.some((one) => one.name === name));
  await mkdir(cacheFolder(), { recursive: true });
  const folder = await mkdtemp(join(cacheFolder(), "load-"));
  try {
    const saved = names.length > 0 ? [await save(names, join(folder, "images.tar"), context)] : [];
    const found: string[] = [];
    await withFleet(lab, async ({ hosts }) => {
      for (const path of [...saved, ...sources.filter(isFile)]) {
        const [file, label] = [
          { path, sha256: await sha256Of(path, context) },
          saved.includes(path) ? names.join(", ") : path,
        ];
        await sideBySide(nodes, (node) =>
          runTask(context, { phase: "command", title: `Load ${label} on ${node}` }, async (context) => {
            found.push(...(await loadOn(hosts.get(node), file, label, context)));
          }),
        );
      }
    });
    return { images: uniq(found.length > 0 ? found : names), nodes };
  } finally {
    await rm(folder, WHOLE_TREE);
  }
}

async function save(names: string[], to: string, context: Context): Promise<string> {
  const [engine] = ["docker", "podman"].flatMap((name) => findOnPath(name));
  const fix = "Check the name with `docker images`. Or give an archive from `docker save`.";
  if (!engine)
    throw refusal(
      "load.missing",
      `There is no file ${names[0]}, and no Docker or Podman on this machine to ask for such an image.`,
      fix,
    );
  const several = /podman(\.exe)?$/.test(engine) ? ["--multi-image-archive"] : [];
  // Without a tag, Docker would save every tag of that name.
  const tagged = names.map((name) => (/[:@][^/]*$/.test(name) ? name : `${name}:latest`));
  return runTask(context, { phase: "command", title: `Save ${names.join(", ")}` }, async ({ signal }) => {
    const { failed, stderr } = await execa(engine, ["save", ...several, "--output", to, "--", ...tagged], {
      reject: false,
      cancelSignal: signal,
    });
    signal.throwIfAborted();
    if (failed)
      throw refusal(
        "load.missing",
        `This machine cannot save ${names.join(", ")}: ${endOf(stderr)}`,
        fix,
        names.join(", "),
      );
    return to;
  });
}

async function loadOn(
  host: Host,
  file: { path: string; sha256: string },
  label: string,
  context: Context,
): Promise<string[]> {
  const to = `/var/lib/labwright/load-${file.sha256.slice(0, 12)}.tar`;
  await upload(host, file, to, context);
  const { exitCode, stdout, stderr } = await host.run(scriptCommand(IMPORT, [to]), {
    signal: context.signal,
    timeoutSeconds: LOAD_SECONDS,
  });
  if (exitCode === 0) return stdout.match(/(?<=^image ).+/gm) ?? [];
  const message = `${host.name} cannot load ${label}: ${endOf(stderr)}`;
  throw new LabError({
    category: "input",
    code: "load.refused",
    subject: host.name,
    message,
    fix: "Give a whole archive from `docker save`, for the nodes' CPU.",
  });
}
