// How far a lab is in its lessons. It is kept in the home, and a checkpoint holds a copy.
import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { LabError, refusal } from "../contracts/error.js";
import { home } from "../lab/home.js";
import { writePrivate } from "../workstation/private-file.js";
import type { Lesson } from "./lesson.js";

const stepSchema = z.object({
  passedAt: z.string().optional(),
  /** How many hints have been shown. */
  hints: z.number().optional(),
  sawSolution: z.boolean().optional(),
  /** Its solution was run for the student. */
  wasGiven: z.boolean().optional(),
  /** Its checks passed before any work, as those of "delete it again" do. */
  startsSolved: z.boolean().optional(),
  checkpoint: z.string().optional(),
});

const progressSchema = z.object({
  folder: z.string(),
  /** From 1. One past the last step is the finish. */
  step: z.number(),
  since: z.string(),
  /** The last page whose scripts have run. The intro is 0. */
  opened: z.number(),
  /** A digest of the background scripts that the user has agreed to. */
  agreed: z.string().optional(),
  steps: z.array(stepSchema),
});

/** A stored format. The lesson that is being taken is the last. */
const recordSchema = z.object({ format: z.literal(1), lessons: z.array(progressSchema) });

export type Progress = z.output<typeof progressSchema>;
export type StepProgress = z.output<typeof stepSchema>;

export interface StepReport {
  title: string;
  status: "open" | "passed" | "unchecked";
  /** What it is worth. */
  points: number;
  hints: number;
  sawSolution: boolean;
}

export interface Report {
  lesson: string;
  step: number;
  finished: boolean;
  points: number;
  maxPoints: number;
  steps: StepReport[];
}

export function lessonsOf(lab: string): Progress[] {
  const path = home.lessons(lab);
  try {
    return existsSync(path) ? recordSchema.parse(JSON.parse(readFileSync(path, "utf8"))).lessons : [];
  } catch (cause) {
    const message = `The record of lessons, ${path}, is damaged or from a newer version of Labwright.`;
    const fix = "Restore it, or delete it and start the lesson again.";
    throw new LabError({ category: "input", code: "lesson.damaged", subject: path, message, fix }, { cause });
  }
}

/** Without a folder, of the lesson that is being taken. */
export function progressOf(lab: string, folder?: string): Progress {
  const found = lessonsOf(lab).findLast((one) => folder === undefined || one.folder === folder);
  if (found) return found;
  const message = `${folder ? "That lesson has not" : "No lesson has"} been started on ${lab}.`;
  throw refusal("lesson.none", message, "Run `labwright lesson start PATH`. `labwright lesson list` has some.", lab);
}

export function makeCurrent(lab: string, progress: Progress): void {
  save(lab, [...lessonsOf(lab).filter(({ folder }) => folder !== progress.folder), progress]);
}

/** Reads the record anew, so that no other command's change is lost. */
export function changeProgress(lab: string, folder: string, change: (progress: Progress) => unknown): Progress {
  const lessons = lessonsOf(lab);
  const progress = lessons.find((one) => one.folder === folder) ?? progressOf(lab, folder);
  change(progress);
  save(lab, lessons);
  return progress;
}

/** Steps count from 1. */
export function changeStep(lab: string, folder: string, step: number, change: StepProgress): Progress {
  return changeProgress(lab, folder, ({ steps }) => Object.assign(steps[step - 1] ?? {}, change));
}

export function reportOf(lesson: Lesson, progress: Progress): Report {
  const steps = lesson.steps.map(({ title, checks, points }, at): StepReport => {
    const { passedAt, hints = 0, sawSolution = false } = progress.steps[at] ?? {};
    return {
      title,
      status: checks.length === 0 ? "unchecked" : passedAt ? "passed" : "open",
      points,
      hints,
      sawSolution,
    };
  });
  const pointsOf = (some: StepReport[]): number => some.reduce((sum, { points }) => sum + points, 0);
  return {
    lesson: lesson.title,
    step: Math.min(progress.step, steps.length),
    finished: progress.step > steps.length,
    points: pointsOf(steps.filter(({ status }) => status === "passed")),
    maxPoints: pointsOf(steps),
    steps,
  };
}

function save(lab: string, lessons: Progress[]): void {
  writePrivate(home.lessons(lab), JSON.stringify({ format: 1, lessons }, null, 2));
}
