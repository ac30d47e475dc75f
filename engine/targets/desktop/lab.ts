import { join } from "node:path";
import type { Context } from "../../contracts/events.js";
import type { LabLabels } from "../../contracts/target.js";
import { home } from "../../lab/home.js";
import type { DesktopSettings } from "./description.js";
import { type Laptop, thisLaptop } from "./laptop.js";
import { type Installation, requireVmware } from "./vmware/find.js";
import { Vmrun } from "./vmware/vmrun.js";

/** One lab on this machine, as one operation sees it. */
export interface Lab {
  settings: DesktopSettings;
  mark: LabLabels;
  context: Context;
  laptop: Laptop;
  vmware: Installation;
  vmrun: Vmrun;
}

export async function openLab(settings: DesktopSettings, mark: LabLabels, context: Context): Promise<Lab> {
  const vmware = await requireVmware(settings.vmrunFile);
  return { settings, mark, context, laptop: thisLaptop(), vmware, vmrun: new Vmrun(vmware.vmrun, context) };
}

/** Its name carries the lab's ID, which makes all in it ours to remove. */
export function folderOf({ lab, labId }: LabLabels): string {
  return join(home.vms(), `${lab}-${labId}`);
}
