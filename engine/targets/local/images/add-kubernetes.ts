// A guest boots with the images of one Kubernetes version. For an upgrade, it is given another's.
import { createReadStream } from "node:fs";
import type Docker from "dockerode";
import { LabError, outage } from "../../../contracts/error.js";
import { type Context, progress } from "../../../contracts/events.js";
import { stretch } from "../../../host/pace.js";
import { formatBytes } from "../../../workstation/capacity.js";
import { engineError, execute } from "../docker.js";
import { type Engine, PRIVATE } from "../engine/index.js";
import { addDisk } from "../remedies.js";
import { kitArchive } from "./layers.js";
import { REPOSITORY } from "./settings.js";

// On a volume, so that it does not pass through the guest's own layer.
const KIT = "/var/lib/containerd/labwright-kit";
const ROOM_TO_LOAD = 3 * 2 ** 30;

const FREE_DISK = `df -k --output=avail /var/lib/containerd | tail -n 1`;
// containerd's store gets the image last.
const HAS_IMAGE = `for try in $(seq "$2"); do ! [ -S /run/systemd/private ] || break; sleep 0.1; done
systemctl start docker containerd
ctr --namespace k8s.io images list --quiet | grep -qxF "$1"`;
// The tools come too, since a guest of an earlier release lacks the program that takes snapshots.
const LOAD = `set -o pipefail; trap 'rm -rf ${KIT}' EXIT; cd ${KIT}
jq '[.[] | select(.RepoTags[0] | test("/(kubernetes|tools):"))]' manifest.json >wanted.json && mv wanted.json manifest.json
files=$(jq -r '[.[] | .Config, .Layers[]] | unique[]' manifest.json)
tar -c manifest.json $files | docker load --quiet
tar -c manifest.json $files | ctr --namespace k8s.io images import --discard-unpacked-layers -`;

export async function addKubernetes(
  engine: Engine,
  guest: Docker.Container,
  kubernetes: string,
  context: Context,
): Promise<void> {
  const { signal } = context;
  const [image, tries] = [`${REPOSITORY}/kubernetes:v${kubernetes}-rancher1`, Math.ceil(600 * stretch())];
  if ((await execute(guest, HAS_IMAGE, [image, String(tries)], signal)).ok) return;
  const kit = await kitArchive(kubernetes, engine.builder, context);
  const freeKiB = parseInt((await execute(guest, FREE_DISK, [], signal)).output);
  if (freeKiB * 1024 < ROOM_TO_LOAD) throw noRoom(engine, freeKiB * 1024, kubernetes);
  progress(context, `loading the images of Kubernetes ${kubernetes}`);
  await execute(guest, `mkdir -p ${KIT}`, [], signal);
  await guest.putArchive(createReadStream(kit), { path: KIT });
  const { ok, output } = await execute(guest, LOAD, [], signal);
  if (!ok) throw engineError(`loading the images into a guest:\n${output}`);
}

function noRoom({ address, host }: Engine, free: number, kubernetes: string): LabError {
  return outage(
    "disk.full",
    `The engine has ${formatBytes(free)} free in ${host.dataFolder}, and needs ${formatBytes(ROOM_TO_LOAD)} for the images of ${kubernetes}.`,
    address === PRIVATE ? `Free ${formatBytes(ROOM_TO_LOAD - free)} there.` : addDisk(host.system),
    host.dataFolder,
  );
}
