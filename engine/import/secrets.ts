// Finds the secrets among settings that pass through, and puts a reference in the place of each.
import { constantCase, isPlainObject, mapValues } from "es-toolkit";
import type { Path, Settings } from "../contracts/description.js";
import { formatPath } from "../spec/paths.js";
import { isSecretReference } from "../spec/secrets.js";
import type { At, Notes } from "./notes.js";
import { keyOfItem, mayBeSecret } from "./secret-signs.js";
import { Encrypted } from "./yaml-source.js";

/** As an export writes a reference. */
const LOOKUP = /^\{\{\s*lookup\(\s*['"](env|file)['"]\s*,\s*(['"])(.+)\2\s*\)(?:\s*\|\s*urlencode)?\s*\}\}$/;

// Shorter ones are words that stand in other settings by chance.
const SHORTEST_REPEAT = 8;

export class Secrets {
  /** By the name of the variable that the lab file refers to. */
  readonly values = new Map<string, string>();

  constructor(private readonly notes: Notes) {}

  /** A reference to take the place of the value at `path`. */
  refer(value: unknown, path: Path, at?: At): { env: string } | { file: string } {
    const text = value instanceof Encrypted ? "" : String(value);
    const [, kind, , source = ""] = LOOKUP.exec(text) ?? [];
    if (kind) return kind === "env" ? { env: source } : { file: source };
    const stem = constantCase(path.slice(-2).join(" ")).replace(/\W/g, "_").replace(/^\d/, "_$&");
    let env = stem;
    for (let count = 2; this.values.has(env); count++) env = `${stem}_${count}`;
    this.values.set(env, text);
    this.notes.warn(`${formatPath(path)} is not copied, since it may be secret. Set the variable ${env} to it.`, at);
    return { env };
  }

  /** A copy of `value`, which lies at `path`, with references for its secrets. */
  hide(value: unknown, path: Path, at: (path: Path) => At, key = String(path.at(-1))): unknown {
    if (isSecretReference(value) && !("value" in value)) return value;
    const hideItem = (item: unknown, part: string | number): unknown =>
      this.hide(item, [...path, part], at, keyOfItem(value, part, key));
    if (Array.isArray(value)) return value.map(hideItem);
    if (isPlainObject(value)) return mapValues(value, (item, name) => hideItem(item, String(name)));
    const isSecret =
      value instanceof Encrypted || mayBeSecret(key, value) || (typeof value === "string" && LOOKUP.test(value));
    return isSecret ? this.refer(value, path, at(path)) : value;
  }

  /** A secret that is known by one setting may stand in another too, under a name that tells nothing. */
  hideRepeats<Lab extends Settings>(lab: Lab): Lab {
    const known = [...this.values.values()].filter(({ length }) => length >= SHORTEST_REPEAT);
    const search = (value: unknown, path: Path): unknown => {
      if (isSecretReference(value)) return value;
      if (Array.isArray(value)) return value.map((item, index) => search(item, [...path, index]));
      if (isPlainObject(value)) return mapValues(value, (item, name) => search(item, [...path, String(name)]));
      return typeof value === "string" && known.some((secret) => value.includes(secret))
        ? this.refer(value, path)
        : value;
    };
    const { cluster } = lab;
    if (!isPlainObject(cluster) || !cluster.settings) return lab;
    return { ...lab, cluster: { ...cluster, settings: search(cluster.settings, []) } };
  }
}
