import type { z } from "zod";
import { textOf } from "./fields.js";

const AMOUNT = /^(\d+(?:\.\d+)?) ?([MGTmgt])i?[Bb]?$/;
const DURATION = /^(\d{1,6}) ?([smh]?)$/;
const OPENING = /^(\d+)(?:[-:](\d+))?(?:\/(tcp|udp|TCP|UDP))?$/;

export function amount(example: string): z.ZodString {
  const expected = `an amount with its unit, such as ${example}`;
  return textOf(AMOUNT, expected).refine((text) => toMiB(text) > 0, { error: "Write an amount above zero." });
}

/** `4G`, `4GB` and `4GiB` are all 4096 MiB, as they are in vCenter. */
export function toMiB(text: string): number {
  const [, count = "", unit = ""] = AMOUNT.exec(text) ?? [];
  return Math.ceil(Number(count) * 1024 ** "MGT".indexOf(unit.toUpperCase()));
}

export const duration = textOf(DURATION, "a number of seconds, or a time such as 90s or 5m");

export function toSeconds(time: string | number): number {
  if (typeof time === "number") return time;
  const [, count = "", unit = ""] = DURATION.exec(time) ?? [];
  return Number(count) * 60 ** "smh".indexOf(unit);
}

export interface Opening {
  protocol: "tcp" | "udp";
  port: number;
  lastPort?: number;
}

export const opening = textOf(
  (text) => toOpening(text) !== undefined,
  "a port from 1 to 65535 or a rising range, such as 8080/tcp or 9000-9100/udp",
);

export function toOpening(text: string): Opening | undefined {
  const [, first, last = first, protocol = "tcp"] = OPENING.exec(text) ?? [];
  const [port, lastPort] = [Number(first), Number(last)];
  if (!(1 <= port && port <= lastPort && lastPort <= 65535)) return undefined;
  return { protocol: protocol.toLowerCase() === "udp" ? "udp" : "tcp", port, ...(lastPort > port && { lastPort }) };
}
