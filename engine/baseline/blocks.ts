const begin = (name: string): string => `# BEGIN labwright ${name}`;
const end = (name: string): string => `# END labwright ${name}`;

/** The file's lines without our block. A marker that has lost its partner goes alone, so that no user's line does. */
export function withoutBlock(text: string, name: string): string[] {
  const all = text === "" ? [] : text.replace(/\n$/, "").split("\n");
  const first = all.indexOf(begin(name));
  const last = all.indexOf(end(name), first);
  if (first >= 0 && last >= 0) all.splice(first, last - first + 1);
  return all.filter((line) => line !== begin(name) && line !== end(name));
}

/**
 * Puts a marked block in a file that others edit too, or takes it out if `body` is empty. A block that is there stays
 * where it is. A new one goes before the line that `position` picks, or else at the end.
 */
export function withBlock(text: string, name: string, body: string[], position?: (lines: string[]) => number): string {
  const present = text.split("\n").indexOf(begin(name));
  if (present < 0 && body.length === 0) return text;
  const all = withoutBlock(text, name);
  const at = present >= 0 ? present : (position?.(all) ?? -1);
  if (body.length > 0) all.splice(at < 0 ? all.length : at, 0, begin(name), ...body, end(name));
  return all.map((line) => `${line}\n`).join("");
}

/** A whole file of ours, in a format with `#` comments. */
export function ownFile(body: string[]): string {
  return body.length === 0 ? "" : ["# Written by Labwright. `labwright up` undoes changes.", ...body, ""].join("\n");
}
