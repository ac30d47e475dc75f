// A step's page as its student may see it now.
import { refusal } from "../../contracts/error.js";
import type { Plan } from "../../contracts/plan.js";
import type { Lesson, Page, Step } from "../lesson.js";
import { changeStep, reportOf, type Progress, type Report } from "../progress.js";
import { markdownOf } from "../solution.js";
import { isFold, parsePage, type Block, type Fold } from "./parse.js";
import { fillPage, type Traffic } from "./placeholders.js";

export interface Unfolding {
  /** One more. */
  hint?: boolean;
  solution?: boolean;
  /** An earlier one. */
  step?: number;
}

export interface View {
  report: Report;
  /** One past the last step is the finish. */
  number: number;
  step?: Step;
  /** The first step has the intro above it. */
  intro: { page?: Page; blocks: Block[] };
  body: { page?: Page; blocks: Block[] };
  opens: (fold: Fold) => boolean;
}

/** What is unfolded stays so, and the grades show it. */
export function viewOf(
  { plan, lesson, progress }: { plan: Plan; lesson: Lesson; progress: Progress },
  { hint, solution, step: wanted }: Unfolding,
  traffic: Traffic,
): View {
  const number = wanted ?? progress.step;
  if (number > progress.step)
    throw refusal("usage", `You have not reached a step ${number}.`, "Solve this one, and move on.");
  const part = (page?: Page, markdown = page?.markdown ?? ""): View["body"] => ({
    page,
    blocks: parsePage(fillPage(markdown, plan, traffic)),
  });
  const step = lesson.steps[number - 1];
  const [intro, body] = [
    part(number === 1 ? lesson.intro : undefined),
    step ? part(step, markdownOf(step)) : part(lesson.finish),
  ];

  const tips = [...intro.blocks, ...body.blocks].filter(isFold).filter(({ isSolution }) => !isSolution);
  const { hints = 0, sawSolution } = progress.steps[number - 1] ?? {};
  const seen = { hints: Math.min(hints + Number(hint ?? 0), tips.length), sawSolution: solution ?? sawSolution };
  const now = step && (hint ?? solution) ? changeStep(plan.name, lesson.folder, number, seen) : progress;
  const opens = (fold: Fold): boolean =>
    !step || Boolean(seen.sawSolution) || (!fold.isSolution && tips.indexOf(fold) < seen.hints);
  return { report: reportOf(lesson, now), number, step, intro, body, opens };
}
