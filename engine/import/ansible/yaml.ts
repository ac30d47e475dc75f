// An inventory in YAML, and the files of variables that lie beside one of either kind.
import { readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isPlainObject } from "es-toolkit";
import type { Path } from "../../contracts/description.js";
import { valueAt } from "../../spec/paths.js";
import { readUserText } from "../../workstation/user-text.js";
import type { Notes } from "../notes.js";
import { readYaml, type YamlSource } from "../yaml-source.js";
import { type Group, Inventory, type Variables } from "./inventory.js";

const INDENT = "Check the indentation: a group has hosts, vars and children, and each host ends in a colon.";
const EXTENSION = /\.(ya?ml|json)$/;

export function readYamlInventory(source: YamlSource, notes: Notes): Inventory {
  const inventory = new Inventory(notes);

  function readGroup(path: Path, parent?: Group): void {
    const group = inventory.group(String(path.at(-1)), source.at(path, true));
    if (parent) group.parents.add(parent);
    for (const key of keysAt(source, path, notes)) {
      const section = [...path, key];
      // One member may stand without its colon.
      const lone = valueAt(source.value, section);
      const members = (): string[] => (typeof lone === "string" ? [lone] : keysAt(source, section, notes));
      if (key === "vars") for (const entry of variablesAt(source, section, notes)) group.variables.set(...entry);
      else if (key === "children") for (const name of members()) readGroup([...section, name], group);
      else if (key === "hosts") for (const pattern of members()) readHost([...section, pattern], group);
      else notes.refuse(source.at(section, true), `"${key.split(/[:=]/)[0]}" is no part of a group.`, INDENT);
    }
  }

  function readHost(path: Path, group: Group): void {
    const [pattern, at] = [String(path.at(-1)), source.at(path, true)];
    if (/^(ansible|openshift)_/.test(pattern)) notes.refuse(at, "This variable has lost its indentation.", INDENT);
    else inventory.addHosts(pattern.replace(/^\{ /, "{{"), group, variablesAt(source, path, notes), at);
  }

  for (const name of keysAt(source, [], notes)) if (!name.startsWith("x-")) readGroup([name]);
  return inventory;
}

export function readVariablesBeside(inventory: Inventory, notes: Notes): void {
  for (const [folder, owners] of [
    ["group_vars", inventory.groups],
    ["host_vars", inventory.hosts],
  ] as const) {
    const path = join(dirname(notes.file), folder);
    for (const entry of isFolder(path) ? readdirSync(path).sort() : []) {
      const owner = owners.get(entry) ?? owners.get(entry.replace(EXTENSION, ""));
      for (const file of owner ? filesAt(join(path, entry)) : [])
        for (const variable of variablesIn(file, notes)) owner?.beside.set(...variable);
    }
  }
}

function variablesIn(file: string, notes: Notes): Variables {
  const text = readUserText(file, { message: `${file} leads nowhere.`, fix: "Correct the link, or remove it." });
  if (!text.startsWith("$ANSIBLE_VAULT")) return variablesAt(readYaml(file, text, notes), [], notes);
  notes.leaveOut(file, "It is encrypted.");
  return new Map();
}

function filesAt(path: string): string[] {
  if (!isFolder(path)) return [path];
  const entries = readdirSync(path).filter(
    (name) => /^[^.]+$/.test(name) || (/^[^.]/.test(name) && EXTENSION.test(name)),
  );
  return entries.sort().flatMap((name) => filesAt(join(path, name)));
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

function variablesAt(source: YamlSource, path: Path, notes: Notes): Variables {
  return new Map(
    keysAt(source, path, notes).map((name) => [
      name,
      { value: valueAt(source.value, [...path, name]), at: source.at([...path, name], true) },
    ]),
  );
}

function keysAt(source: YamlSource, path: Path, notes: Notes): string[] {
  const value = valueAt(source.value, path) ?? {};
  if (isPlainObject(value)) return Object.keys(value);
  notes.refuse(source.at(path), "Ansible expects a map here.", INDENT);
  return [];
}
