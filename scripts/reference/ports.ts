import { planFromArgs } from "../../engine/lab/load.js";
import { portRows } from "../../engine/report/ports.js";
import { findPreset } from "../init/presets.js";
import { code, page, table } from "./markdown.js";

const PRESETS = ["vsphere-ubuntu", "rke2-rancher", "okd-3.11", "okd-compact"];

export function portsPage(): string {
  const parts = PRESETS.flatMap((preset) => {
    const { cluster, ports } = planFromArgs(findPreset(preset, []).lab.toJS(), ".");
    return [`## ${code(cluster.kind)}`, table(["Port", "On", "From", "Purpose"], portRows(ports))];
  });
  return page("Ports", [
    "With each installer's default settings. [Others change the table](../lab-file.md#ports), and `labwright plan` shows yours.",
    ...parts,
  ]);
}
