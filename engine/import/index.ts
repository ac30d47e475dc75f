// Turns the file of another tool into a lab for the `existing` target.
import { dirname, isAbsolute, relative, resolve } from "node:path";
import { groupBy, isPlainObject } from "es-toolkit";
import { Document, isScalar, visit } from "yaml";
import { distros, kubernetesOf } from "../catalogue.js";
import { LabError, refusal } from "../contracts/error.js";
import { sketchPlan } from "../lab/load.js";
import { foreignFormatOf, type Format, hasKnownKey, isIni, rancherRootOf } from "../spec/foreign.js";
import { patternOf, valueAt } from "../spec/paths.js";
import { readUserText } from "../workstation/user-text.js";
import { readIni } from "./ansible/ini.js";
import type { Inventory } from "./ansible/inventory.js";
import { readVariablesBeside, readYamlInventory } from "./ansible/yaml.js";
import type { Conversion, Converted, Importer } from "./conversion.js";
import { Notes } from "./notes.js";
import { Secrets } from "./secrets.js";
import { readYaml, type YamlSource } from "./yaml-source.js";

export interface ImportRequest {
  file: string;
  /** Where the lab file will lie. By default, beside `file`. */
  folder?: string;
  name?: string;
  os?: string;
  /** Reads past what the installer itself reads past. */
  lenient?: boolean;
}

export interface Imported extends Converted {
  format: Format;
  /** About the file. */
  warnings: string[];
  /** The mistakes that a lenient reading has gone past. */
  doubts: string[];
  /** What must be filled in or corrected before the lab is valid. */
  gaps: string[];
  /** The values that the lab's references stand for. Never to be shown. */
  secrets: Map<string, string>;
}

export async function loadImporters(): Promise<Importer[]> {
  return (await Promise.all(distros.flatMap((distro) => distro.loadImporter?.() ?? []))).map(
    ({ importer }) => importer,
  );
}

export function importLab(request: ImportRequest, importers: Importer[]): Imported {
  const { file, folder = dirname(file) } = request;
  const notes = new Notes(file, request.lenient);
  const secrets = new Secrets(notes);
  // Both installers take paths from where they are run, which is usually the file's folder.
  const rebase = (path: string): string =>
    isAbsolute(path) || /^~|^[a-z]:[/\\]/i.test(path) || resolve(folder) === resolve(dirname(file))
      ? path
      : relative(folder, resolve(dirname(file), path)).replaceAll("\\", "/");
  const { format, ...converted } = convert(file, importers, { notes, secrets, name: request.name, rebase });
  const lab = withSystem(secrets.hideRepeats(converted.lab), request.os, notes);
  if (request.os) lab.os = request.os;

  const { plan, mistakes } = sketchPlan(lab);
  const gaps = Object.values(groupBy(mistakes, ({ path, fix }) => `${patternOf(path)} ${fix}`)).map((alike) => {
    const { path = [], message, fix } = alike[0] ?? {};
    return `${patternOf(path)}: ${message} ${fix}${alike.length > 1 ? ` (${alike.length} places)` : ""}`;
  });
  const warnings = [...notes.warnings(), ...(gaps.length > 0 ? [] : plan.warnings)];
  const doubts = notes.doubts.map(({ file, line, message, fix }) => `${file}:${line}: ${message} ${fix}`);
  return { ...converted, lab, format, warnings, doubts, gaps, secrets: secrets.values };
}

export function renderLab(lab: Converted["lab"]): string {
  const document = new Document(lab, { aliasDuplicateObjects: false });
  visit(document, {
    Pair(_, { key, value }) {
      if (isScalar(key) && key.value === "roles") Object.assign(value as object, { flow: true });
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

/** Ansible's view of the file, with the variables that lie beside it. */
export function readInventory(file: string): Inventory {
  const notes = new Notes(file);
  return inventoryOf(readSource(file, notes), notes);
}

function convert(file: string, importers: Importer[], conversion: Conversion): Converted & { format: Format } {
  const source = readSource(file, conversion.notes);
  const { format, yaml } = source;
  const inventory = yaml && format !== "yaml" ? undefined : inventoryOf(source, conversion.notes);
  for (const importer of importers) {
    const converted = inventory
      ? importer.fromInventory?.(inventory, conversion)
      : yaml && importer.fromYaml?.(yaml, rancherRootOf(yaml.value) ?? [], conversion);
    if (converted) return { format, ...converted };
  }
  throw unknownFormat(file, "is an inventory of neither openshift-ansible nor RKE2");
}

interface Source {
  format: Format;
  text: string;
  yaml?: YamlSource;
}

function readSource(file: string, notes: Notes): Source {
  const text = readUserText(file, { message: `There is no file ${file}.`, fix: "Correct the path." });
  const notOurs = unknownFormat(file, "is not a kind of file that Labwright reads");
  if (isIni(text) && !/^\s*\[(OSEv3|masters|nodes|etcd|all|rke2|k8s|workers)|^[^#;]*\bansible_/m.test(text))
    throw notOurs;
  if (isIni(text)) return { format: "ini", text };
  if (/^[^#\s]/m.test(text) && !hasKnownKey(text)) throw notOurs;
  const yaml = readYaml(file, text, notes);
  const isMap = isPlainObject(yaml.value);
  const isLab = valueAt(yaml.value, ["name"]) !== undefined;
  if (valueAt(yaml.value, ["apiVersion"]) && !rancherRootOf(yaml.value)) throw notOurs;
  // A file whose indentation is lost has little else to be known by.
  const hasKey = (key: string): boolean => isMap && !isLab && valueAt(yaml.value, [key]) !== undefined;
  const format = foreignFormatOf(text, yaml.value) ?? (hasKey("nodes") ? "rke" : hasKey("all") ? "yaml" : undefined);
  if (format) return { format, text, yaml };
  if (isLab) throw unknownFormat(file, "may be a lab file already");
  throw (yaml.value ?? false) === false ? unknownFormat(file, "is empty") : notOurs;
}

function unknownFormat(file: string, what: string): LabError {
  return refusal(
    "import.unknown-format",
    `${file} ${what}.`,
    "Name a cluster.yml of RKE, Rancher's YAML of an RKE cluster, or an Ansible inventory of OKD 3.11 or RKE2.",
    file,
  );
}

function inventoryOf({ text, yaml }: Source, notes: Notes): Inventory {
  const inventory = yaml ? readYamlInventory(yaml, notes) : readIni(text, notes);
  notes.throwProblems();
  readVariablesBeside(inventory, notes);
  notes.throwProblems();
  return inventory;
}

/** Few files imply one. The newer Ubuntu has no Docker for an older Kubernetes. */
function withSystem(lab: Converted["lab"], chosen: string | undefined, notes: Notes): Converted["lab"] {
  const { name, target, ...rest } = lab;
  const version = valueAt(lab, ["cluster", "version"]);
  const distro = kubernetesOf(String(valueAt(lab, ["cluster", "kind"])));
  const isOld = typeof version === "string" && distro?.dockerSeries?.(version).includes("26.1") === false;
  const os = chosen ?? (isOld ? "ubuntu-22.04" : "ubuntu-24.04");
  if (!chosen && !lab.os) notes.warn(`The file does not say what the nodes run, so the lab has ${os}. Use --os.`);
  return { name, target, os, ...rest };
}
