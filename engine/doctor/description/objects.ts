// A Kubernetes object as what was set on it, and as phrases that can be compared.
import { isEqual, isPlainObject, mapValues, omit, omitBy, pick } from "es-toolkit";
import type { Item } from "./description.js";
import { digestOf, mayHoldSecret, SECRET_NAME } from "./secrecy.js";

type Fields = Record<string, unknown>;

const LONGEST_VALUE = 16 * 1024;
const BY_CONTROLLERS =
  /^(kubectl|deployment|deprecated\.daemonset|node|volumes|control-plane\.alpha)\.|cattle\.io\/|^meta\.helm/;
const OWN_TAINTS = /^node\.(cloudprovider\.)?kubernetes\.io\//;
// In the API's own schema, a field that is named like a secret only refers to one. These hold free text.
const FREE_FORM = ["data", "parameters", "annotations"];

export interface Rule {
  verbs?: string[];
  apiGroups?: string[];
  resources?: string[];
  resourceNames?: string[];
  nonResourceURLs?: string[];
}

export function describeObject(kind: string, found: Fields): Pick<Item, "object" | "isWhole"> {
  const whole = settingsOf(kind, found);
  const object = veil(whole, kind === "Secret") as Fields;
  // A node's record is only a part of it.
  return { object, isWhole: kind !== "Node" && isEqual(object, whole) };
}

export function linesOf({ rules, ...rest }: Fields): string[] {
  const isRole = Array.isArray(rules) && (rules as Rule[]).every(({ verbs }) => verbs);
  return isRole ? [...(rules as Rule[]).flatMap(rightsOf), ...flatten(rest, "")] : flatten({ rules, ...rest }, "");
}

function rightsOf({ verbs = [], apiGroups = [""], resources, resourceNames, nonResourceURLs = [] }: Rule): string[] {
  const only = resourceNames ? ` called ${resourceNames.join(", ")}` : "";
  const things = resources?.flatMap((name) => apiGroups.map((group) => `${name}${group && `.${group}`}${only}`));
  return (things ?? nonResourceURLs).flatMap((thing) => verbs.map((verb) => `the right to ${verb} ${thing}`));
}

function settingsOf(kind: string, found: Fields): Fields {
  const { annotations = {}, ...rest } = found.metadata as Record<string, Fields | undefined>;
  const metadata = {
    ...pick(rest, ["name", "namespace", "labels"]),
    annotations: kind === "Node" ? {} : omitBy(annotations, (_value, key) => BY_CONTROLLERS.test(key)),
  };
  if (kind === "Node") {
    const { taints = [], ...spec } = found.spec as { taints?: { key: string }[] };
    return { metadata, spec: { ...spec, taints: taints.filter(({ key }) => !OWN_TAINTS.test(key)) } };
  }
  // A controller gathers the rules of such a role from others.
  return { ...omit(found, found.aggregationRule ? ["status", "rules"] : ["status"]), metadata };
}

function veil(value: unknown, isSecretObject: boolean, parent = "", isSecret = false): unknown {
  if (typeof value === "string")
    return isSecret || value.length > LONGEST_VALUE || mayHoldSecret(value) ? digestOf(value) : value;
  if (Array.isArray(value))
    return value.map((entry: unknown, index) => {
      const before: unknown = value[index - 1];
      const followsFlag = typeof before === "string" && /^-[\w-]+$/.test(before) && SECRET_NAME.test(before);
      return veil(entry, isSecretObject, parent, followsFlag);
    });
  if (!isPlainObject(value)) return value;
  return mapValues(value as Fields, (entry, key) => {
    const name = key === "value" ? String(value.name) : FREE_FORM.includes(parent) ? key : "";
    const isData = parent === "binaryData" || (isSecretObject && FREE_FORM.includes(parent));
    return veil(entry, isSecretObject, key, isData || SECRET_NAME.test(name));
  });
}

/** Entries of a list go by their names, so that a new order is no change. */
function flatten(value: unknown, path: string): string[] {
  if (Array.isArray(value))
    return value.flatMap((entry: unknown) => {
      if (!isPlainObject(entry)) return flatten(entry, path);
      const { name, ...rest } = entry as Fields;
      if (typeof name !== "string") return `${path}: ${flatten(entry, "").join(", ")}`;
      const inner = flatten(rest, `${path}[${name}]`);
      return inner.length > 0 ? inner : `${path}[${name}]`;
    });
  if (isPlainObject(value))
    return Object.entries(value).flatMap(([key, entry]) => flatten(entry, path ? `${path}.${key}` : key));
  if (value === undefined || value === null) return [];
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const shown = path.replace(/^spec\.template\.spec\./, "");
  return text.split("\n").flatMap((line, index) => (line.trim() || index === 0 ? `${shown}: ${line.trim()}` : []));
}
