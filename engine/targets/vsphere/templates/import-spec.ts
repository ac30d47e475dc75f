import { vsphereError } from "../client/faults.js";
import { optionValues, typed } from "../client/schema.js";
import type { XmlNode } from "../client/xml.js";
import { IMPORTED } from "./template.js";

// The fields of a VirtualMachineConfigSpec from `deviceChange`, which an import always has, up to `extraConfig`.
const BEFORE_OPTIONS = [
  ...["deviceChange", "cpuAllocation", "memoryAllocation", "latencySensitivity", "cpuAffinity", "memoryAffinity"],
  ...["networkShaper", "cpuFeatureMask", "extraConfig"],
];

/** Has the VM carry a mark from its first moment, so that the next import can clear up after a killed one. */
export function markUnfinished(importSpec: XmlNode, name: string): XmlNode {
  const config = importSpec.get("configSpec");
  if (!config) throw vsphereError("import", "The OVA holds a vApp, not one VM.", "Use a cloud image of a single VM.");
  const marks = optionValues({ [IMPORTED.unfinished]: name }).map((entry) => typed("OptionValue", entry));
  const place = config.children.findLastIndex((field) => BEFORE_OPTIONS.includes(field.name)) + 1;
  const fields = config.children.toSpliced(place, 0, ...marks.map((mark) => mark.renamed("extraConfig")));
  return importSpec.edited({ configSpec: config.withChildren(fields) });
}

/** Cloud images name the oldest hardware that they run on. vSphere's storage driver needs 15, which ESXi 7 has. */
export function withCurrentHardware(importSpec: XmlNode): XmlNode {
  const config = importSpec.get("configSpec")!;
  const isOld = Number(/^vmx-(\d+)$/.exec(config.text("version"))?.[1]) < 15;
  return isOld ? importSpec.edited({ configSpec: config.edited({ version: "vmx-15" }) }) : importSpec;
}
