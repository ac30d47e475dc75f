import type Docker from "dockerode";
import { uniqBy } from "es-toolkit";
import { expiryOf, type LabelledLab, type OpenInventory } from "../../contracts/inventory.js";
import { blamingEngine, LAB_LABEL, markIn } from "./docker.js";
import { notedEngine } from "./engine/note.js";
import { connectEngine } from "./engine/index.js";
import { EXPIRY_LABEL, expiryVolumes } from "./expiry.js";
import { isGuest, statusOfGuest } from "./inventory.js";

export const open: OpenInventory = (_settings, mark) => ({
  place: `local ${mark && notedEngine(mark)}`,
  now: () => Promise.resolve(new Date()),
  async survey(context) {
    const engine = await connectEngine(context, mark && notedEngine(mark));
    try {
      return await survey(engine.docker);
    } catch (error) {
      throw blamingEngine(error);
    } finally {
      await engine.release();
    }
  },
  close: () => Promise.resolve(),
});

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
