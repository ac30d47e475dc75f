// All that a lab is made of, as items that can be compared. The record of a healthy lab is one, and a stored format.
import { z } from "zod";

export const NODE_KINDS = [
  ...["file", "unit", "container", "device", "route"],
  ...["neighbour", "rule", "setting", "mount"],
] as const;
export type Kind = (typeof NODE_KINDS)[number] | "object";

const itemSchema = z.object({
  /** Of a unit or a container: running, stopped, frozen or failed. Of a device: up or down. Of a setting: its value. */
  state: z.string().optional(),
  /** Phrases, in no order. A digest after ` #` stands for what may be secret. */
  lines: z.array(z.string()).optional(),
  /** How a unit or a container is started at boot. */
  boot: z.string().optional(),
  /** The files that a service's container reads at its start. */
  needs: z.array(z.string()).optional(),
  /** It may be another after a boot, so it is compared only between nodes. */
  mac: z.string().nullish(),

  /** For a file of the system's packages, the time of its last change takes the digest's place. */
  digest: z.string().optional(),
  size: z.number().optional(),
  mode: z.string().optional(),
  link: z.string().optional(),
  /** A file's content, where nothing in it may be secret. */
  text: z.string().optional(),
  /** Why its reader would refuse the file, as a phrase that follows its name. */
  flaw: z.string().optional(),

  /** An object without its status. Digests stand for what may be secret, unless it `isWhole`. */
  object: z.record(z.string(), z.unknown()).optional(),
  isWhole: z.boolean().optional(),
  /** Where the API has it. */
  path: z.string().optional(),
});

/** Items are keyed by `keyOf`. `unseen` lists the kinds, or the kinds of object, that could not be read. */
export const partSchema = z.object({ items: z.record(z.string(), itemSchema), unseen: z.array(z.string()) });

export type Item = z.infer<typeof itemSchema>;
export type Part = z.infer<typeof partSchema>;

/** A node or a cluster that did not answer is absent. */
export interface Description {
  nodes: Record<string, Part>;
  cluster?: Part;
}

/** An object's name is its kind, a space, and `NAMESPACE/NAME` or `NAME`. */
export function keyOf(kind: Kind, name: string): string {
  return `${kind} ${name}`;
}

export function splitKey(key: string): { kind: Kind; name: string } {
  const space = key.indexOf(" ");
  return { kind: key.slice(0, space) as Kind, name: key.slice(space + 1) };
}

/** Whether an absent item of that key is known to be absent. */
export function wasRead({ unseen }: Part, key: string): boolean {
  return !unseen.some((kind) => key.startsWith(`${kind} `));
}

/** Its items of one kind, such as `unit` or `object Service`, by the rest of their keys. */
export function itemsOf(part: Part | undefined, kind: string): [name: string, item: Item][] {
  return Object.entries(part?.items ?? {}).flatMap(([key, item]): [string, Item][] =>
    key.startsWith(`${kind} `) ? [[key.slice(kind.length + 1), item]] : [],
  );
}
