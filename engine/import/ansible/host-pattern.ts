// Such as `node[01:09:2].lab.test:2222`.
import { range } from "es-toolkit";

type Expanded = { names: string[]; port?: number } | { mistake: string; fix: string };

const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const RANGE = /^(?:(\d*):(\d+)|([a-z]):([a-z]))(?::0*([1-9]\d*))?$/i;
const LONGEST = 300;

export function expandHosts(pattern: string, most: number): Expanded {
  const [, host = pattern, port] = /^(.*):(\d+)$/.exec(pattern.slice(0, LONGEST)) ?? [];
  // The odd ones are what stood in brackets.
  const parts = host.slice(0, LONGEST).split(/\[([^[\]]*)\]/);
  const isName = (part: string, index: number): boolean => index % 2 === 1 || /^[\p{L}\p{N}_.-]*$/u.test(part);
  if (pattern.length > LONGEST || host === "" || !parts.every(isName)) {
    const fix = "Write a name or an IPv4 address. A variable belongs after its host, or in a section of variables.";
    return { mistake: "This is not a host.", fix };
  }
  let names = [""];
  for (const [index, part] of parts.entries()) {
    const items = index % 2 === 0 ? [part] : itemsOf(part, most / names.length);
    if (typeof items === "string") return { mistake: items, fix: "Write a range such as [1:3], [01:12] or [a:c]." };
    names = names.flatMap((name) => items.map((item) => name + item));
  }
  return { names, ...(port && { port: Number(port) }) };
}

/** A string is what is wrong with the range. */
function itemsOf(text: string, most: number): string[] | string {
  const [matched, from = "", to = "", firstLetter, lastLetter = "", step = "1"] = RANGE.exec(text) ?? [];
  if (!matched) return "This is not a range.";
  const [first, last] = firstLetter
    ? [LETTERS.indexOf(firstLetter), LETTERS.indexOf(lastLetter)]
    : [Number(from), Number(to)];
  const width = /^0\d/.test(from) ? from.length : 0;
  if (first > last) return "This range ends before it starts.";
  if (width > 0 && width !== to.length) return "Both ends of a range with leading zeros need the same length.";
  if (!Number.isSafeInteger(last) || (last - first) / Number(step) >= most)
    return "This range has more hosts than a lab can have.";
  return range(first, last + 1, Number(step)).map((item) =>
    firstLetter ? LETTERS.charAt(item) : String(item).padStart(width, "0"),
  );
}
