import { sortBy } from "es-toolkit";
import { distance } from "fastest-levenshtein";
import { escapeName, unescapeName } from "../client/names.js";
import { list, type ManagedObject, type Vcenter } from "../client/properties.js";
import type { Ref } from "../client/xml.js";
import type { Findings } from "../findings.js";

const MOST_SUGGESTIONS = 5;

export interface Entity {
  ref: Ref;
  /** As the vSphere Client shows it. */
  name: string;
  /** The names from below the listed container down to this one. */
  path: string[];
  parent?: Ref;
}

/** Everything of these types below `container`, and the folders among them. */
export async function listEntities(vcenter: Vcenter, container: Ref, types: string[]): Promise<Entity[]> {
  const wanted = Object.fromEntries([...types, "Folder"].map((type) => [type, ["name", "parent"]]));
  return toEntities((await list(vcenter, container, wanted)).filter(({ self }) => self.id !== container.id));
}

/** Each needs its `name` and `parent`. */
export function toEntities(objects: ManagedObject[]): Entity[] {
  const byId = new Map(objects.map((object) => [object.self.id, object]));
  const pathOf = (ref: Ref | undefined): string[] => {
    const object = ref && byId.get(ref.id);
    return object ? [...pathOf(object.ref("parent")), unescapeName(object.text("name"))] : [];
  };
  return objects.map((object) => {
    const path = pathOf(object.self);
    return { ref: object.self, name: path.at(-1)!, path, parent: object.ref("parent") };
  });
}

export function withoutFolders(entities: Entity[]): Entity[] {
  return entities.filter(({ ref }) => ref.type !== "Folder");
}

/** `text` is a name, the end of a path, a whole path after a slash, or an ID such as `dvportgroup-12`. */
export function matches(entities: Entity[], text: string): Entity[] {
  const wanted = text.normalize();
  return entities.filter(({ ref, path }) => {
    const spellings = [path, path.map(escapeName)].flatMap((names) => [
      `/${names.join("/")}`,
      ...names.map((_, start) => names.slice(start).join("/")),
    ]);
    return ref.id === text || spellings.some((spelling) => spelling.normalize() === wanted);
  });
}

export interface Query {
  /** The key under `target`. */
  setting: string;
  noun: string;
  /** Without it, there must be only one. */
  text: string | undefined;
  /** Completes "There is no NOUN …". */
  where: string;
}

/** The one entity that the text names. */
export function pick(
  entities: Entity[],
  { setting, noun, text, where }: Query,
  findings: Findings,
): Entity | undefined {
  const found = text === undefined ? entities : matches(entities, text);
  if (found.length === 1) return found[0];
  const path = `target.${setting}`;
  if (found.length > 1) {
    const choices = found.map((entity) => `"/${entity.path.join("/")}" (${entity.ref.id})`).join(", ");
    const message = `${text === undefined ? "There are" : `"${text}" names`} ${found.length} ${noun}s ${where}: ${choices}.`;
    return findings.fail("ambiguous", path, message, `Set ${path} to one of those paths or IDs.`);
  }
  const near = nearest(entities, text ?? "").map((name) => `"${name}"`);
  const hint = near.length > 0 ? `Nearest: ${near.join(", ")}.` : "This user sees none there.";
  const create = noun === "template" ? " `labwright template import` makes one." : "";
  const fix = `Correct ${path}, or have the user given read access to it.${create}`;
  return findings.fail(
    "not-found",
    path,
    `There is no ${noun}${text === undefined ? "" : ` "${text}"`} ${where}. ${hint}`,
    fix,
  );
}

/** The same, for the things of the REST API. */
export function pickNamed<T extends { id: string; name: string }>(
  all: T[],
  query: Query,
  findings: Findings,
): T | undefined {
  const entities = all.map(({ id, name }) => ({ ref: { type: query.noun, id }, name, path: [name] }));
  const found = pick(entities, query, findings);
  return all.find(({ id }) => id === found?.ref.id);
}

export function editsBetween(one: string, other: string): number {
  return distance(one.toLowerCase(), other.toLowerCase());
}

function nearest(entities: Entity[], text: string): string[] {
  const names = [...new Set(entities.map(({ name }) => name))].map((name) => ({ name }));
  const ranked = sortBy(names, [({ name }) => editsBetween(name, text), "name"]);
  return ranked.slice(0, MOST_SUGGESTIONS).map(({ name }) => name);
}
