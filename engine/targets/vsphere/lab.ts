import type { LabLabels } from "../../contracts/target.js";
import type { Vcenter } from "./client/properties.js";
import type { VsphereSettings } from "./description.js";
import type { Datacenter } from "./inventory/datacenter.js";

/** One lab in one datacenter, as one operation sees it. */
export interface Lab extends Vcenter {
  settings: VsphereSettings;
  mark: LabLabels;
  datacenter: Datacenter;
}
