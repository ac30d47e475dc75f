import type Docker from "dockerode";
import type { MachineStatus, Mark } from "../../contracts/target.js";
import { LAB_LABEL, NODE_LABEL, removeContainer, unlessMissing } from "./docker.js";
import type { Engine } from "./engine.js";
import { relayOf } from "./relay.js";

export async function guestContainers(engine: Engine, mark: Mark): Promise<Docker.ContainerInfo[]> {
  return (await containers(engine, mark)).filter((container) => NODE_LABEL in container.Labels);
}

export async function listGuests(engine: Engine, mark: Mark): Promise<MachineStatus[]> {
  return (await guestContainers(engine, mark)).map(({ Id, Labels, State }) => ({
    name: String(Labels[NODE_LABEL]),
    instanceId: Id,
    running: State === "running",
  }));
}

/** Removes all that carries the lab's ID. */
export async function sweep(engine: Engine, mark: Mark): Promise<void> {
  const { docker } = engine;
  await relayOf(engine, mark)?.stop();
  await Promise.all((await containers(engine, mark)).map(({ Id }) => removeContainer(docker.getContainer(Id))));
  for (const { Id } of await docker.listNetworks({ filters: marked(mark) })) {
    await unlessMissing(docker.getNetwork(Id).remove());
  }
}

function containers(engine: Engine, mark: Mark): Promise<Docker.ContainerInfo[]> {
  return engine.docker.listContainers({ all: true, filters: marked(mark) });
}

function marked(mark: Mark): { label: string[] } {
  return { label: [`${LAB_LABEL}=${mark.labId}`] };
}
