// A label cannot be changed, so a lab's expiry is the label of an empty volume, which is replaced.
import type Docker from "dockerode";
import type { LabLabels } from "../../contracts/target.js";
import { labelsOf, marked, nameOf, unlessMissing } from "./docker.js";

export const EXPIRY_LABEL = "labwright.expires";

export async function setExpiry(docker: Docker, mark: LabLabels, expires: string): Promise<void> {
  const Name = nameOf(mark, `expires_${Date.parse(expires)}`);
  await docker.createVolume({ Name, Labels: { ...labelsOf(mark), [EXPIRY_LABEL]: expires } });
  await removeExpiry(docker, mark, Name);
}

export async function removeExpiry(docker: Docker, mark: LabLabels, kept?: string): Promise<void> {
  for (const { Name } of await expiryVolumes(docker, marked(mark).label))
    if (Name !== kept) await unlessMissing(docker.getVolume(Name).remove());
}

export async function expiryVolumes(docker: Docker, labels: string[] = []): Promise<Docker.VolumeInspectInfo[]> {
  return (await docker.listVolumes({ filters: { label: [...labels, EXPIRY_LABEL] } })).Volumes ?? [];
}
