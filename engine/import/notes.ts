import type { Problem } from "../contracts/error.js";
import { invalid } from "../spec/findings.js";

export type Place = Pick<Problem, "file" | "line" | "column">;
/** Finding a line takes a search, so it waits until there is something to say. */
export type At = () => Place;

const MOST_PROBLEMS = 50;
export const PLACEHOLDER_FIX = "Put the real value in its place.";
const PLACEHOLDER =
  /^<[^<>]*>$|\{\{|\$\{|^\$\w|^(your|my)[-_](ip|host|user|node|server)|^change_?me$|(^|\.)x+\.x+(\.|$)/i;

/** What an import has to say about a file. */
export class Notes {
  private readonly problems: Problem[] = [];
  /** The same words about many places are said once. */
  private readonly remarks = new Map<string, { at?: At; count: number }>();

  /** What the installer reads past, and a lenient reading too. */
  readonly doubts: Problem[] = [];

  /** A lenient reading is the doctor's: it must see the cluster as the installer did. */
  constructor(
    readonly file: string,
    readonly isLenient = false,
  ) {}

  /** For a mistake that the installer itself would not stop at. */
  doubt(at: At, message: string, fix: string): void {
    if (!this.isLenient) return this.refuse(at, message, fix);
    if (this.doubts.length < MOST_PROBLEMS) this.doubts.push({ ...at(), path: "", message, fix });
  }

  refuse(at: At, message: string, fix: string): void {
    this.problems.push({ ...at(), path: "", message, fix });
    if (this.problems.length >= MOST_PROBLEMS) this.throwProblems();
  }

  /** Whether it is one. Its text is not shown, since a password can look like one. */
  refusePlaceholder(at: At, key: string, text: string): boolean {
    const isOne = PLACEHOLDER.test(text);
    if (isOne) this.refuse(at, `${key} still holds a placeholder.`, PLACEHOLDER_FIX);
    return isOne;
  }

  throwProblems(more: Problem[] = []): void {
    const problems = [...this.problems, ...more.slice(0, MOST_PROBLEMS)];
    if (problems.length > 0) throw invalid(this.file, [...this.doubts, ...problems], "import.invalid");
  }

  warn(text: string, at?: At): void {
    const remark = this.remarks.get(text) ?? { at, count: 0 };
    remark.count++;
    this.remarks.set(text, remark);
  }

  /** `reason` is one or more sentences. */
  leaveOut(what: string, reason: string, at?: At): void {
    this.warn(`${what} is left out. ${reason}`, at);
  }

  warnings(): string[] {
    return [...this.remarks].map(([text, { at, count }]) => {
      const place = at?.();
      const where = place ? `${place.file}:${place.line}: ` : "";
      return `${where}${text}${count > 1 ? ` (${count} places)` : ""}`;
    });
  }
}
