// A note is the label of an empty volume. An engine keeps the labels of the first who makes a volume of that name.
import { randomUUID } from "node:crypto";
import type Docker from "dockerode";
import { unlessMissing } from "./docker.js";

const [TEXT, AUTHOR] = ["labwright.note", "labwright.note-author"];

const volumeOf = (text: string): string => `labwright-note_${text.replaceAll(" ", "_")}`;

export async function listNotes(docker: Docker): Promise<string[]> {
  const { Volumes } = await docker.listVolumes({ filters: { label: [TEXT] } });
  return (Volumes ?? []).flatMap(({ Labels }) => Labels[TEXT] ?? []);
}

export async function addNote(docker: Docker, text: string): Promise<boolean> {
  const [Name, author] = [volumeOf(text), randomUUID()];
  const read = (): Promise<Docker.VolumeInspectInfo | undefined> => unlessMissing(docker.getVolume(Name).inspect());
  // Docker takes a second request in silence, and Podman may refuse it.
  await docker.createVolume({ Name, Labels: { [TEXT]: text, [AUTHOR]: author } }).catch(async (error: unknown) => {
    if (!(await read())) throw error;
  });
  return (await read())?.Labels[AUTHOR] === author;
}

export async function removeNote(docker: Docker, text: string): Promise<void> {
  await unlessMissing(docker.getVolume(volumeOf(text)).remove());
}
