import { sideBySide } from "../../../host/side-by-side.js";
import { persist } from "../client/faults.js";
import { optionValues } from "../client/schema.js";
import type { Lab } from "../lab.js";
import { annotationFor, KEYS } from "./labels.js";
import { listVms, reconfigure } from "./vm.js";

export function setExpiry(lab: Lab, expires: string): Promise<void> {
  const spec = {
    annotation: annotationFor({ ...lab.mark, expires }),
    extraConfig: optionValues({ [KEYS.expires]: expires }),
  };
  return persist(lab.context, async () => {
    const stale = (await listVms(lab)).filter(({ options }) => options[KEYS.expires] !== expires);
    await sideBySide(stale, (vm) => reconfigure(lab, vm, spec));
  });
}
