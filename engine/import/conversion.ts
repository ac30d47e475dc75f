import type { Path, Settings } from "../contracts/description.js";
import type { Plan } from "../contracts/plan.js";
import type { Inventory } from "./ansible/inventory.js";
import type { ImportedNode } from "./hosts.js";
import type { Notes } from "./notes.js";
import type { Secrets } from "./secrets.js";
import type { YamlSource } from "./yaml-source.js";

export interface Conversion {
  notes: Notes;
  secrets: Secrets;
  /** The lab's name, if the user has chosen one. */
  name?: string;
  /** A path of the file, as the lab file must spell it. */
  rebase(path: string): string;
}

export interface Converted {
  /** In the shape of a lab file. */
  lab: Settings & { name: string; nodes: ImportedNode[] };
  /** What the file says and a lab cannot, which the doctor needs all the same. */
  asWritten?: { release?: string; images?: unknown; keys: Record<string, string>; bastionKey?: string };
}

export interface Importer {
  /** `root` is where the installer's settings start in the file. */
  fromYaml?(source: YamlSource, root: Path, conversion: Conversion): Converted;
  /** Undefined if the inventory is not this distro's. */
  fromInventory?(inventory: Inventory, conversion: Conversion): Converted | undefined;
}

export interface Exported {
  format: string;
  text: string;
  warnings: string[];
}

/** `written` is the lab file's content. `lost` names what else the format has no place for. */
export type Exporter = (plan: Plan, written: Settings, withSecrets: boolean) => Exported & { lost?: string[] };
