// How one item differs from another, in words.
import { difference, groupBy, isEqual } from "es-toolkit";
import { count, listOf } from "../../contracts/phrases.js";
import type { Item, Kind } from "../description/description.js";
import { linesOf } from "../description/objects.js";
import { withoutDigest } from "../description/secrecy.js";
import type { Difference } from "./inspection.js";

export type Contrast = Pick<Difference, "how" | "summary" | "details">;

const MOST_DETAILS = 6;
const NOUNS: Record<Kind, string> = {
  ...{ file: "", object: "the ", unit: "the unit ", container: "the container ", device: "the device " },
  ...{ route: "the route ", neighbour: "the neighbour ", rule: "the firewall rule ", setting: "", mount: "the mount " },
};

export function titleOf(kind: Kind, name: string): string {
  return NOUNS[kind] + (kind === "route" || kind === "rule" ? `\`${name}\`` : name);
}

/** Undefined where they are alike. */
export function contrast(kind: Kind, name: string, was?: Item, now?: Item): Contrast | undefined {
  const title = titleOf(kind, name);
  if (!was || !now) {
    if (!was && !now) return undefined;
    return { how: now ? "new" : "gone", summary: `${title} is ${now ? "new" : "gone"}`, details: [] };
  }
  const found = kind === "file" ? ofFile(was, now) : (ofLines(was, now) ?? ofState(kind, was, now));
  return found && { ...found, summary: `${title} ${found.summary}`, details: found.details.slice(0, MOST_DETAILS) };
}

function ofFile(was: Item, now: Item): Contrast | undefined {
  const changed = (summary: string, how: Contrast["how"] = "changed"): Contrast => ({ how, summary, details: [] });
  if (was.link !== now.link) return changed(now.link ? `now leads to ${now.link}` : "is no longer a link");
  if (was.size && now.size === 0) return changed("is empty", "damaged");
  if (was.digest !== now.digest || was.size !== now.size) {
    const how = now.flaw ? "damaged" : "changed";
    if (was.text !== undefined && now.text !== undefined) return { how, ...ofText(was.text, now.text) };
    const growth = (now.size ?? 0) - (was.size ?? 0);
    const size = growth === 0 ? "" : `, and is ${count(Math.abs(growth), "byte")} ${growth > 0 ? "longer" : "shorter"}`;
    return changed(`has changed${size}`, how);
  }
  if (was.mode === now.mode) return undefined;
  const isProgram = ({ mode = "0" }: Item): boolean => (parseInt(mode, 8) & 0o111) > 0;
  return isProgram(was) && !isProgram(now)
    ? changed("is no longer executable", "damaged")
    : changed(`has the mode ${now.mode}, in place of ${was.mode}`);
}

/** From the first line that differs to the last. */
function ofText(was: string, now: string): Omit<Contrast, "how"> {
  const [old, next] = [was, now].map((text) => text.replace(/\n$/, "").split("\n")) as [string[], string[]];
  let start = 0;
  while (start < old.length && old[start] === next[start]) start++;
  while (Math.min(old.length, next.length) > start && old.at(-1) === next.at(-1))
    for (const lines of [old, next]) lines.pop();
  const [lost, gained] = [old.slice(start), next.slice(start)];
  const place = ({ length }: string[]): string =>
    length > 1 ? `lines ${start + 1} to ${start + length}` : `line ${start + 1}`;
  const details = [
    ...difference(gained, lost).map((line) => `now: ${line.trim()}`),
    ...difference(lost, gained).map((line) => `was: ${line.trim()}`),
  ];
  if (lost.length === 0 && gained.length > 0)
    return { summary: `has ${gained.length > 1 ? "" : "a "}new ${place(gained)}`, details };
  return {
    summary: gained.length === 0 && lost.length > 0 ? `has lost ${place(lost)}` : `has changed at ${place(gained)}`,
    details,
  };
}

function ofLines(was: Item, now: Item): Contrast | undefined {
  if (isEqual(was.object, now.object) && isEqual(was.lines, now.lines)) return undefined;
  const [old, next] = [was, now].map(({ object, lines = [] }) => (object ? linesOf(object) : lines)) as [
    string[],
    string[],
  ];
  return ofPhrases(difference(old, next), difference(next, old));
}

export function ofPhrases(lost: string[], gained: string[]): Contrast | undefined {
  if (lost.length + gained.length === 0) return undefined;
  const [old, next] = [lost, gained].map((lines) => shortened(lines.map(withoutDigest))) as [string[], string[]];
  const some = (phrases: string[]): string =>
    listOf(phrases.slice(0, 2), "; ") + (phrases.length > 2 ? ", and more" : "");
  const details =
    old.length + next.length > 2 ? [...next.map((line) => `now: ${line}`), ...old.map((line) => `was: ${line}`)] : [];
  if (next.length === 0) return { how: "changed", summary: `has lost ${some(old)}`, details };
  if (isEqual(old, next))
    return { how: "changed", summary: `has another value for ${some(next).replaceAll(":", "")}`, details };
  return {
    how: "changed",
    summary: `now has ${some(next)}${old.length > 0 ? `, in place of ${some(old)}` : ""}`,
    details,
  };
}

/** The rights to one resource make one phrase. */
function shortened(phrases: string[]): string[] {
  const groups = groupBy(phrases, (phrase) => phrase.replace(/^the right to \S+/, "the right to"));
  return Object.values(groups).map(([first = "", ...others]) =>
    first.replace(/(?<=^the right to )\S+/, (verb) =>
      [verb, ...others.map((other) => other.split(" ")[3])].join(" and "),
    ),
  );
}

function ofState(kind: Kind, was: Item, now: Item): Contrast | undefined {
  if (was.state === now.state)
    return was.boot === now.boot
      ? undefined
      : { how: "changed", summary: `is set to ${now.boot} for the next boot, in place of ${was.boot}`, details: [] };
  if (kind === "setting") return { how: "changed", summary: `is ${now.state}, in place of ${was.state}`, details: [] };
  if (now.state === "failed") return { how: "failed", summary: "fails to run", details: [] };
  const isOn = now.state === "running" || now.state === "up";
  return { how: isOn ? "new" : "stopped", summary: `is ${now.state}`, details: [] };
}
