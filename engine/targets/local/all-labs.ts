import type Docker from "dockerode";
import { uniqBy } from "es-toolkit";
import type { Context } from "../../contracts/events.js";
import { expiryOf, type LabelledLab, type OpenInventory } from "../../contracts/inventory.js";
import { blamingEngine, LAB_LABEL, markIn } from "./docker.js";
import { notedEngine } from "./engine/note.js";
import { connectEngine, type Engine } from "./engine/index.js";
import { EXPIRY_LABEL, expiryVolumes } from "./expiry.js";
import { isGuest, statusOfGuest } from "./inventory.js";
import { addNote, listNotes, removeNote } from "./notes.js";

export const open: OpenInventory = (_settings, mark) => {
  // Held until the end, or the private engine would start and stop for each call.
  let held: Promise<Engine> | undefined;
  async function onEngine<T>(context: Context, work: (docker: Docker) => Promise<T>): Promise<T> {
    const { docker } = await (held ??= connectEngine(context, mark && notedEngine(mark)));
    return work(docker).catch((error: unknown) => {
      throw blamingEngine(error);
    });
  }
  return {
    place: `local ${mark && notedEngine(mark)}`,
    now: () => Promise.resolve(new Date()),
    survey: (context) => onEngine(context, survey),
    notes: {
      list: (context) => onEngine(context, listNotes),
      add: (text, context) => onEngine(context, (docker) => addNote(docker, text)),
      remove: (text, context) => onEngine(context, (docker) => removeNote(docker, text)),
    },
    close: async () => (await held?.catch(() => undefined))?.release(),
  };
};

async function survey(docker: Docker): Promise<LabelledLab[]> {
  const [containers, expiries] = await Promise.all([
    docker.listContainers({ all: true, filters: { label: [LAB_LABEL] } }),
    expiryVolumes(docker),
  ]);
  const marks = [...containers, ...expiries].map(({ Labels }) => markIn(Labels));
  return uniqBy(marks, ({ labId }) => labId).map((mark) => {
    const isOurs = ({ Labels }: { Labels: Record<string, string> }): boolean => Labels[LAB_LABEL] === mark.labId;
    return {
      mark: { ...mark, expires: expiryOf(expiries.filter(isOurs).map(({ Labels }) => Labels[EXPIRY_LABEL])) },
      machines: containers.filter(isOurs).filter(isGuest).map(statusOfGuest),
    };
  });
}
