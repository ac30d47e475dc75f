// A guest's part of a checkpoint is an image of its root, and a volume with copies of its volumes.
import type Docker from "dockerode";
import type { LabLabels } from "../../contracts/target.js";
import { marked, nameOf, NODE_LABEL, removeContainer, shortName, statusOf, unlessMissing } from "./docker.js";

export const CHECKPOINT_LABEL = "labwright.checkpoint";

export interface Part {
  id: string;
  node: string;
}

export function imageOf(mark: LabLabels, { id, node }: Part): { repo: string; tag: string; name: string } {
  const [repo, tag] = [repositoryOf(mark), `${id}-${node}`];
  return { repo, tag, name: `${repo}:${tag}` };
}

export function volumeOf(mark: LabLabels, { id, node }: Part): string {
  return nameOf(mark, `${id}-${node}`);
}

/** Those that have both halves. */
export async function listParts(docker: Docker, mark: LabLabels): Promise<Part[]> {
  const [parts, images] = await Promise.all([savedVolumes(docker, mark), savedImages(docker, mark)]);
  return parts.filter((part) => images.includes(imageOf(mark, part).name));
}

export async function removeCheckpoints(
  docker: Docker,
  mark: LabLabels,
  chosen: (id: string) => boolean,
): Promise<void> {
  const parts = await savedVolumes(docker, mark);
  for (const part of parts.filter(({ id }) => chosen(id))) {
    const volume = volumeOf(mark, part);
    // A copy that was killed still holds it.
    for (const { Id } of await docker.listContainers({ all: true, filters: { volume: [volume] } }))
      await removeContainer(docker.getContainer(Id));
    await unlessMissing(docker.getVolume(volume).remove());
  }
  const kept = parts.filter(({ id }) => !chosen(id)).map((part) => imageOf(mark, part).name);
  for (const image of (await savedImages(docker, mark)).filter((name) => !kept.includes(name))) {
    await unlessMissing(docker.getImage(image).remove()).catch((error: unknown) => {
      // A guest runs from it since a reset. It goes with a later checkpoint, or with the lab.
      if (statusOf(error) !== 409) throw error;
    });
  }
}

async function savedVolumes(docker: Docker, mark: LabLabels): Promise<Part[]> {
  const { Volumes } = await docker.listVolumes({ filters: { label: [...marked(mark).label, CHECKPOINT_LABEL] } });
  return (Volumes ?? []).map(({ Labels }) => ({
    id: String(Labels[CHECKPOINT_LABEL]),
    node: String(Labels[NODE_LABEL]),
  }));
}

async function savedImages(docker: Docker, mark: LabLabels): Promise<string[]> {
  const images = await docker.listImages({ filters: { ...marked(mark), reference: [repositoryOf(mark)] } });
  return images.flatMap(({ RepoTags }) => RepoTags ?? []).map(shortName);
}

function repositoryOf({ labId }: LabLabels): string {
  return `labwright/checkpoint-${labId}`;
}
