// Saves and reverts guests through the engine's API alone, so that it works wherever the engine runs.
import { sumBy } from "es-toolkit";
import { outage } from "../../contracts/error.js";
import type { Context } from "../../contracts/events.js";
import type { LabLabels } from "../../contracts/target.js";
import { sideBySide } from "../../host/side-by-side.js";
import { formatBytes } from "../../workstation/capacity.js";
import { CHECKPOINT_LABEL, imageOf, type Part, volumeOf } from "./checkpoint-parts.js";
import {
  engineError,
  execute,
  INSTANCE_LABEL,
  labelsOf,
  lastOutput,
  nameOf,
  NODE_LABEL,
  removeContainer,
} from "./docker.js";
import type { Engine } from "./engine/index.js";
import { guestHardware, startGuest } from "./guest.js";
import { ensureSystemImage } from "./images/node-image.js";
import { wireName } from "./wire.js";

interface Lab {
  engine: Engine;
  mark: LabLabels;
  context: Context;
}

// The engine blanks these three files in every new container, whatever its image holds.
const KEPT_ETC = "/var/lib/labwright/etc";
const KEEP_ETC = `mkdir -p ${KEPT_ETC}; cp -a /etc/{hostname,hosts,resolv.conf} ${KEPT_ETC}`;

// Each is given the paths of the guest's volumes.
const MEASURE = `du -scxk "$@" | tail -n 1 | cut -f 1; df -k --output=avail "$1" | tail -n 1`;
const SAVE = `cp -a --sparse=always --parents "$@" /saved`;
const RESTORE = `for volume; do find "$volume" -mindepth 1 -delete; cp -a "/saved$volume/." "$volume"; done`;

const SPARE_BYTES = 512 * 2 ** 20;

export async function requireRoom(lab: Lab, nodes: string[]): Promise<void> {
  const guests = await sideBySide(nodes, async (node) => {
    const name = nameOf(lab.mark, node);
    const [measured, { SizeRw = 0 }] = await Promise.all([
      withVolumesOf(lab, name, MEASURE),
      lab.engine.docker.getContainer(name).inspect({ size: true } as object) as Promise<{ SizeRw?: number }>,
    ]);
    // `du` also tells of files that a running guest has deleted meanwhile.
    const [used = NaN, free = NaN] = measured.split(/\s+/).slice(-2).map(Number);
    return { bytes: SizeRw + used * 1024, free: free * 1024 };
  });
  checkRoom(
    sumBy(guests, ({ bytes }) => bytes),
    Math.min(...guests.map(({ free }) => free)),
  );
}

/** A reset makes its copies before it deletes the guests, so it needs as much again. */
export function checkRoom(bytes: number, free: number): void {
  const needed = 2 * bytes + SPARE_BYTES;
  if (free >= needed) return;
  throw outage(
    "disk.full",
    `The Docker engine has ${formatBytes(free)} free, and needs ${formatBytes(needed)} to save a checkpoint and go back to it.`,
    "Free some space, or delete a checkpoint.",
    "Docker",
  );
}

/** No guest is copied before all are frozen, so the copies are of one moment. */
export async function saveGuests(lab: Lab, id: string, nodes: string[]): Promise<void> {
  const guests = nodes.map((node) => lab.engine.docker.getContainer(nameOf(lab.mark, node)));
  await sideBySide(guests, async (guest) => {
    const { ok, output } = await execute(guest, KEEP_ETC, [], lab.context.signal);
    if (!ok) throw engineError(output);
  });
  try {
    await sideBySide(guests, (guest) => guest.pause());
    await sideBySide(nodes, (node) => saveGuest(lab, { id, node }));
  } finally {
    await sideBySide(guests, startGuest);
  }
}

/** No guest is replaced before all have their copy. */
export async function revertGuests(lab: Lab, id: string, nodes: string[]): Promise<void> {
  const { docker } = lab.engine;
  const draftOf = (node: string): string => nameOf(lab.mark, `${node}_reverted`);
  await sideBySide(nodes, async (node) => {
    await removeContainer(docker.getContainer(draftOf(node)));
    const draft = await docker.createContainer({
      ...guestHardware({ name: nameOf(lab.mark, node), hostname: node, wire: wireName(lab.mark) }),
      name: draftOf(node),
      Image: imageOf(lab.mark, { id, node }).name,
    });
    await draft.putArchive(await draft.getArchive({ path: KEPT_ETC }), { path: "/" });
    await withVolumesOf(lab, draftOf(node), RESTORE, volumeOf(lab.mark, { id, node }));
  });
  await sideBySide(nodes, async (node) => {
    await removeContainer(docker.getContainer(nameOf(lab.mark, node)));
    await docker.getContainer(draftOf(node)).rename({ name: nameOf(lab.mark, node) });
  });
}

async function saveGuest(lab: Lab, part: Part): Promise<void> {
  const { engine, mark } = lab;
  const [name, volume] = [nameOf(mark, part.node), volumeOf(mark, part)];
  const guest = engine.docker.getContainer(name);
  const { Id, Config } = await guest.inspect();
  // The volume comes first, since an image that has none counts as left over.
  await engine.docker.createVolume({
    Name: volume,
    Labels: { ...labelsOf(mark), [CHECKPOINT_LABEL]: part.id, [NODE_LABEL]: part.node },
  });
  const { repo, tag } = imageOf(mark, part);
  const changes = `LABEL ${INSTANCE_LABEL}=${Config.Labels[INSTANCE_LABEL] ?? Id}`;
  await sideBySide(
    [() => guest.commit({ repo, tag, changes, pause: false }), () => withVolumesOf(lab, name, SAVE, volume)],
    (copy) => copy(),
  );
}

/** Runs a script in a container that has the guest's volumes, and the volume `saved` at /saved. Returns its last lines. */
async function withVolumesOf(lab: Lab, guest: string, script: string, saved?: string): Promise<string> {
  const { engine, mark, context } = lab;
  const { Mounts } = await engine.docker.getContainer(guest).inspect();
  const volumes = Mounts.filter(({ Type }) => Type === "volume").map(({ Destination }) => Destination);
  const name = `${guest}_copier`;
  await removeContainer(engine.docker.getContainer(name));
  const helper = await engine.docker.createContainer({
    name,
    Image: await ensureSystemImage(engine, context),
    Cmd: ["bash", "-ec", script, "bash", ...volumes],
    Labels: labelsOf(mark),
    Tty: true,
    HostConfig: {
      NetworkMode: "none",
      VolumesFrom: [guest],
      Binds: saved ? [`${saved}:/saved`] : [],
      // Overlayfs keeps its marks in attributes that only the first can read or write. Docker's store holds a device
      // file, for which Podman grants the second only if asked.
      CapAdd: ["SYS_ADMIN", "MKNOD"],
      SecurityOpt: ["label=disable"],
    },
  });
  try {
    await helper.start();
    const { StatusCode } = (await helper.wait({ abortSignal: context.signal })) as { StatusCode: number };
    const output = await lastOutput(helper);
    if (StatusCode !== 0) throw engineError(`copying a guest's volumes:\n${output}`);
    return output;
  } finally {
    await removeContainer(helper);
  }
}
