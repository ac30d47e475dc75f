import type { Path } from "../contracts/description.js";

/** Such as `nodes[1].address`. */
export function formatPath(path: Path): string {
  return path.map((part, index) => (typeof part === "number" ? `[${part}]` : index ? `.${part}` : part)).join("");
}

export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (parent, key) =>
      typeof parent === "object" && parent !== null && Object.hasOwn(parent, key)
        ? Reflect.get(parent, key)
        : undefined,
    value,
  );
}

/** The same for every item of a list. */
export function patternOf(path: Path): string {
  return formatPath(path).replace(/\[\d+\]/g, "[]");
}
