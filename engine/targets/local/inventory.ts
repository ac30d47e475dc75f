import type Docker from "dockerode";
import type { MachineStatus, LabLabels } from "../../contracts/target.js";
import { removeCheckpoints } from "./checkpoint-parts.js";
import { INSTANCE_LABEL, marked, markIn, nameOf, NODE_LABEL, removeContainer, unlessMissing } from "./docker.js";
import type { Engine } from "./engine/index.js";
import { removeExpiry } from "./expiry.js";
import { relayOf } from "./engine/relay.js";

export async function guestContainers(engine: Engine, mark: LabLabels): Promise<Docker.ContainerInfo[]> {
  return (await containers(engine, mark)).filter(isGuest);
}

/** A reset that was killed leaves a copy under another name. */
export function isGuest({ Labels, Names }: Docker.ContainerInfo): boolean {
  return NODE_LABEL in Labels && Names.includes(`/${nameOf(markIn(Labels), String(Labels[NODE_LABEL]))}`);
}

export async function listGuests(engine: Engine, mark: LabLabels): Promise<MachineStatus[]> {
  return (await guestContainers(engine, mark)).map(statusOfGuest);
}

export function statusOfGuest({ Id, Labels, State }: Docker.ContainerInfo): MachineStatus {
  return { name: String(Labels[NODE_LABEL]), instanceId: Labels[INSTANCE_LABEL] ?? Id, running: State === "running" };
}

/** Removes all that carries the lab's ID. */
export async function sweep(engine: Engine, mark: LabLabels): Promise<void> {
  const { docker } = engine;
  await relayOf(engine, mark)?.stop();
  await Promise.all((await containers(engine, mark)).map(({ Id }) => removeContainer(docker.getContainer(Id))));
  await removeCheckpoints(docker, mark, () => true);
  for (const { Id } of await docker.listNetworks({ filters: marked(mark) })) {
    await unlessMissing(docker.getNetwork(Id).remove());
  }
  // Last, so that a sweep which is killed is found again.
  await removeExpiry(docker, mark);
}

function containers(engine: Engine, mark: LabLabels): Promise<Docker.ContainerInfo[]> {
  return engine.docker.listContainers({ all: true, filters: marked(mark) });
}
