import type { Action, Check, LabWish } from "./format/extras-schema.js";

export interface Script {
  /** Within the lesson's folder. */
  path: string;
  text: string;
}

export interface Page {
  title: string;
  markdown: string;
  /** Of the Markdown file, within the lesson's folder. */
  path?: string;
  background?: Script;
  foreground?: Script;
}

export interface Step extends Page {
  /** A `verify` script is the first, as a `run` with its path. */
  checks: (Check & { path?: string })[];
  hints: string[];
  /** Absent where the page's own commands are the solution. */
  solution?: Action[];
  points: number;
  fault?: { id: string; node?: string };
  checkpoint: boolean;
}

export interface Asset {
  /** 0 is the lesson's first machine. */
  host: number;
  /** Each with its path below `assets`, which it keeps below the target. */
  files: { source: string; name: string }[];
  target: string;
  chmod?: string;
}

export interface Lesson {
  /** Absolute, and without links. */
  folder: string;
  title: string;
  description: string;
  intro?: Page;
  steps: Step[];
  finish?: Page;
  assets: Asset[];
  lab: LabWish;
  /** `internet`, `rancher`, or the name of a program. */
  needs: string[];
  warnings: string[];
}

export function pagesOf({ intro, steps, finish }: Lesson): Page[] {
  return [intro, ...steps, finish].filter((page) => page !== undefined);
}
