// Reads a cluster file as rke does, by the table of its keys, and keeps only what says something.
import { isPlainObject } from "es-toolkit";
import type { Path, Settings } from "../../../contracts/description.js";
import { type At, type Notes, PLACEHOLDER_FIX } from "../../../import/notes.js";
import type { YamlSource } from "../../../import/yaml-source.js";
import { patternOf, valueAt } from "../../../spec/paths.js";
import { isSecretReference } from "../../../spec/secrets.js";
import { nearest } from "../../../spec/suggest.js";
import { CLUSTER, NODE, type Scalar, type Section, type Shape } from "../keys.js";

const EXPECTED = { text: "one value", flag: "true or false", switch: "true or false", number: "a number" };
// There an empty value is a setting of its own.
const KEEPS_EMPTY = /extra_args|labels|node_selector/;

const squeeze = (key: string): string => key.toLowerCase().replace(/[-_]/g, "");

export class RkeReader {
  /** The file's spelling of the keys that Rancher spells in its own way. */
  private readonly spellings = new Map<string, string>();

  /** `root` is where the settings lie. Only in Rancher's YAML is that below the top. */
  constructor(
    private readonly source: YamlSource,
    private readonly root: Path,
    private readonly notes: Notes,
  ) {}

  read(): Settings {
    return (this.value(valueAt(this.source.value, this.root), CLUSTER, []) ?? {}) as Settings;
  }

  at(path: Path, atKey?: boolean): At {
    return () => this.source.at(this.inFile(path), atKey)();
  }

  leaveOut(path: Path, reason: string): void {
    this.notes.leaveOut(patternOf(path), reason, this.at(path, true));
  }

  private inFile(path: Path): Path {
    const spelt = path.map((part, index) => this.spellings.get(patternOf(path.slice(0, index + 1))) ?? part);
    return [...this.root, ...spelt];
  }

  private value(value: unknown, shape: Shape, path: Path): unknown {
    if (value === null || value === undefined || value === "") return undefined;
    if (shape === "any") return isEmpty(value) ? undefined : value;
    if (Array.isArray(shape)) {
      if (!Array.isArray(value)) return this.mismatch(value, path, "a list");
      const items = value.map((item, index) => this.value(item, shape[0], [...path, index]));
      // A node's place is needed to find its line.
      if (shape[0] === NODE) return items;
      return items.some((item) => item !== undefined) ? items.filter((item) => item !== undefined) : undefined;
    }
    if (shape !== "map" && typeof shape === "string") return this.scalar(value, shape, path);
    if (!isPlainObject(value)) return isEmpty(value) ? undefined : this.mismatch(value, path, "a map");
    const entries = shape === "map" ? this.map(value, path) : this.section(value, shape, path);
    const filled = entries.filter(([, item]) => item !== undefined);
    return filled.length > 0 || path.at(-1) === "backup_config" ? Object.fromEntries(filled) : undefined;
  }

  private map(map: Settings, path: Path): [string, unknown][] {
    const empty = KEEPS_EMPTY.test(String(path.at(-1))) ? "" : undefined;
    return Object.entries(map).map(([key, item]) => [key, this.value(item, "text", [...path, key]) ?? empty]);
  }

  private section(map: Settings, section: Section, path: Path): [string, unknown][] {
    const isRanchers = this.root.length > 0;
    return Object.entries(map).flatMap(([written, item]): [string, unknown][] => {
      const isMeant = (known: string): boolean => isRanchers && squeeze(known) === squeeze(written);
      const key = Object.hasOwn(section, written) ? written : Object.keys(section).find(isMeant);
      const shape = key && section[key];
      if (key && key !== written) this.spellings.set(patternOf([...path, key]), written);
      if (shape) return [[key, this.value(item, shape, [...path, key])]];
      // Rancher's API names the type of each map, and an x- key is a place for anchors.
      if (!(isRanchers && written === "type") && !written.startsWith("x-")) this.unknown(written, map, section, path);
      return [];
    });
  }

  private unknown(written: string, map: Settings, section: Section, path: Path): void {
    // `password:hunter2` without its space is one key.
    const [key = written, rest] = written.split(/[:=]/);
    const at = this.at([...path, key], true);
    const hasKey = (shape: Shape): boolean =>
      Array.isArray(shape) ? hasKey(shape[0]) : typeof shape === "object" && Object.hasOwn(shape, key);
    const above = Object.keys(map).slice(0, Object.keys(map).indexOf(written));
    const parent = above.findLast((name) => Object.hasOwn(section, name));
    const shape = parent && section[parent];
    if (shape && (map[parent] === null ? shape === "map" || hasKey(shape) : Array.isArray(shape) && hasKey(shape))) {
      const message = `"${key}" has lost its indentation: it belongs under "${parent}".`;
      return this.notes.doubt(at, message, "Indent it, and the lines that go with it.");
    }
    if (rest !== undefined) return this.notes.doubt(at, `"${key}" runs into its value.`, "Write a colon and a space.");
    if (isEmpty(map[written])) return;
    const guess = nearest(key, Object.keys(section));
    const reason = `rke has no such setting, and ignores it.${guess ? ` Did you mean "${guess}"?` : ""}`;
    this.notes.leaveOut(patternOf([...path, key]), reason, at);
  }

  private scalar(value: unknown, shape: Scalar, path: Path): unknown {
    if (shape === "text" && isSecretReference(value) && !("value" in value)) return value;
    if (typeof value === "object") return this.mismatch(value, path, EXPECTED[shape]);
    const text = typeof value === "string" ? value : undefined;
    if (text && /^<[^<>]*>$|^\{\{.*\}\}$/.test(text))
      this.notes.doubt(this.at(path), `${patternOf(path)} still holds a placeholder.`, PLACEHOLDER_FIX);
    else if (shape === "text") return text ?? this.source.spelling(this.inFile(path)) ?? JSON.stringify(value);
    else if (shape === "number" && typeof value !== "boolean" && Number.isFinite(Number(value)))
      return Number(value) || undefined;
    else if (shape !== "number" && /^(true|false)$/i.test(text ?? JSON.stringify(value))) {
      const isOn = value === true || text?.toLowerCase() === "true";
      return isOn || (shape === "switch" ? false : undefined);
    } else this.mismatch(value, path, EXPECTED[shape]);
    return undefined;
  }

  private mismatch(value: unknown, path: Path, expected: string): undefined {
    // YAML reads a bare {{ name }} as a map.
    const text = isPlainObject(value) ? `{${Object.keys(value)[0]}` : String(value);
    if (this.notes.refusePlaceholder(this.at(path), patternOf(path), text)) return;
    const fix = "Correct it, and check the indentation of the lines around it.";
    this.notes.refuse(this.at(path), `rke expects ${expected} for ${patternOf(path) || "the file"}.`, fix);
  }
}

export function isEmpty(value: unknown): boolean {
  if (Array.isArray(value) || isPlainObject(value)) return Object.values(value).every(isEmpty);
  return value === null || value === undefined || value === "";
}
