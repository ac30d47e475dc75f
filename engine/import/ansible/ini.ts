// Ansible's INI, which no INI library reads: a host's line is split as a shell would, and values are Python's.
import { CURLY_QUOTE } from "../../spec/syntax.js";
import type { At, Notes } from "../notes.js";
import { type Group, Inventory, type Variables } from "./inventory.js";
import { readLiteral } from "./python-literal.js";

const SECTION = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$/;
// A word, a comment, or a quote that never closes.
const WORD = /((?:[^\s'"\\#]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+)|#.*|(\S)/g;
const QUOTED = /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/g;

export function readIni(text: string, notes: Notes): Inventory {
  const inventory = new Inventory(notes);
  let [group, kind] = [inventory.groups.get("ungrouped") as Group, "hosts"];
  const declared = new Set(inventory.groups.values());

  for (const [index, written] of text.split("\n").entries()) {
    const line = written.trim();
    if (line === "" || /^[#;]/.test(line)) continue;
    const at: At = () => ({ file: notes.file, line: index + 1 });
    const [, name, suffix = "hosts"] = SECTION.exec(line) ?? [];
    if (name) {
      [group, kind] = [inventory.group(name, at), suffix];
      if (kind !== "vars") declared.add(group);
      if (!["hosts", "vars", "children"].includes(kind))
        notes.refuse(at, `There is no section of the kind "${kind}".`, "Write [GROUP:vars] or [GROUP:children].");
    } else if (/^\[[^\]]*\]?$/.test(line)) {
      notes.refuse(at, "This is not the heading of a section.", "Write [GROUP], with no spaces.");
    } else if (/^[^#]*?(^|[=\s[{(:,])[“”‘’„]/.test(line.replace(QUOTED, ""))) {
      notes.refuse(at, CURLY_QUOTE.message, CURLY_QUOTE.fix);
    } else if (kind === "vars") addVariable(line, group, at, notes);
    else if (kind === "children") addChild(line, group, inventory, at, notes);
    else if (kind === "hosts") addHost(line, group, inventory, at, notes);
  }

  for (const { name, at } of [...inventory.groups.values()].filter((group) => !declared.has(group)))
    notes.refuse(at, `The group ${name} is never defined.`, `Add a section [${name}], or correct the name.`);
  return inventory;
}

function addVariable(line: string, { variables }: Group, at: At, notes: Notes): void {
  const [, name, written = ""] = /^([^=\s]+)\s*=\s*(.*)$/s.exec(line) ?? [];
  if (!name) return notes.refuse(at, "This is not NAME=VALUE.", "Keep each variable on one line, however long.");
  let value = readLiteral(written);
  const comment = written.search(/\s#/);
  if (value === written && comment > 0) {
    value = readLiteral(written.slice(0, comment).trimEnd());
    notes.warn(`Ansible takes the comment after ${name} for a part of its value. The lab does not.`, at);
  }
  const earlier = variables.get(name);
  if (earlier && JSON.stringify(earlier.value) !== JSON.stringify(value))
    notes.doubt(at, `${name} is a duplicate of the one on line ${earlier.at().line}.`, "Keep one of the two.");
  variables.set(name, { value, at });
}

function addChild(line: string, parent: Group, inventory: Inventory, at: At, notes: Notes): void {
  const [, name] = /^([^:\]\s]+)\s*(?:#.*)?$/.exec(line) ?? [];
  if (name) inventory.group(name, at).parents.add(parent);
  else notes.refuse(at, "This is not the name of a group.", "Write one group on each line.");
}

function addHost(line: string, group: Group, inventory: Inventory, at: At, notes: Notes): void {
  if (/^(<|\{\{)/.test(line) && notes.refusePlaceholder(at, "The host", line.replace(/>.*/, ">"))) return;
  const tokens = [...line.matchAll(WORD)];
  if (tokens.some(([, , stray]) => stray)) return notes.refuse(at, "A quote is never closed.", "Close it.");
  const [pattern = "", ...assignments] = tokens.flatMap(([, word]) => (word ? unquote(word) : []));
  const variables: Variables = new Map();
  for (const assignment of assignments) {
    const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
    if (name) variables.set(name, { value: readLiteral(value), at });
    else if (/=(\{\{|<)/.test(line)) return void notes.refusePlaceholder(at, "This line", "{{");
    else {
      const fix = "Put a value with spaces in quotes, and start a comment with #.";
      return notes.refuse(at, "Only NAME=VALUE may follow a host.", fix);
    }
  }
  inventory.addHosts(pattern, group, variables, at);
}

function unquote(word: string): string {
  return word.replace(
    QUOTED,
    (_, escaped?: string, single?: string, double?: string) =>
      escaped ?? single ?? String(double).replace(/\\(["\\])/g, "$1"),
  );
}
