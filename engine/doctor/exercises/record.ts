import { existsSync, readFileSync } from "node:fs";
import { home } from "../../lab/home.js";
import { writePrivate } from "../../workstation/private-file.js";

/** An exercise that is under way. A stored format. */
export interface Injected {
  id: string;
  node: string;
  /** Chosen at random, so it is not shown until it is undone. */
  hidden: boolean;
  memo?: unknown;
}

export function injectedInto(lab: string): Injected[] {
  if (!existsSync(home.faults(lab))) return [];
  return (JSON.parse(readFileSync(home.faults(lab), "utf8")) as { injected: Injected[] }).injected;
}

export function saveInjected(lab: string, injected: Injected[]): void {
  writePrivate(home.faults(lab), JSON.stringify({ format: 1, injected }, null, 2));
}
