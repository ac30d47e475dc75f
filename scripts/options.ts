// Parsers for the values of flags.
import { InvalidArgumentError } from "commander";

const SECONDS_IN = { "": 1, s: 1, m: 60, h: 3600, d: 86_400 };

export function parseSeconds(text: string): number {
  const [, count, unit] = /^(\d{1,6}(?:\.\d+)?)([smhd]?)$/.exec(text) ?? [];
  if (count === undefined) throw new InvalidArgumentError("Give a time such as 90, 90s, 5m, 2h or 3d.");
  return Number(count) * SECONDS_IN[unit as keyof typeof SECONDS_IN];
}

/** For a time that a timer must be able to count. */
export function parseDeadline(text: string): number {
  const seconds = parseSeconds(text);
  if (seconds < 1 || seconds > 7 * SECONDS_IN.d) throw new InvalidArgumentError("Give a time from 1s to 7d.");
  return seconds;
}

/** A bare number would be seconds, where hours or days were meant. */
export function parseLifetime(text: string): number {
  const seconds = parseSeconds(text);
  if (/\d$/.test(text) || seconds === 0 || seconds > 366 * SECONDS_IN.d)
    throw new InvalidArgumentError("Give a time of up to a year with its unit, such as 8h or 5d.");
  return seconds;
}

/** It becomes a part of paths. */
export function parseLabName(text: string): string {
  if (!/^[a-z0-9][a-z0-9-]{0,62}$/.test(text))
    throw new InvalidArgumentError("Give a name as `labwright list` shows it.");
  return text;
}

export function parseColumns(text: string): Record<string, string> {
  const pairs = text
    .split(/,(?=\s*\w+\s*=)/)
    .map((pair) => /^\s*(name|first|last|email|seat)\s*=\s*(\S.*?)\s*$/.exec(pair));
  const columns = Object.fromEntries(pairs.flatMap((pair) => (pair ? [[pair[1], pair[2]]] : []))) as Record<
    string,
    string
  >;
  if (Object.keys(columns).length === pairs.length && Object.keys(columns).join() !== "seat") return columns;
  throw new InvalidArgumentError(
    "Give name=HEADING, or first= and last=, and if you like email= and seat=, with commas between.",
  );
}

export function parseCount(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1 on.");
  return Number(text);
}

export function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("Give a port from 0 to 65535.");
  return Number(text);
}

export function parseOrigin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new InvalidArgumentError("Give a URL with no path, such as https://labs.example.test.");
}
