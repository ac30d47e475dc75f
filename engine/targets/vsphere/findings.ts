import { LabError, type Problem } from "../../contracts/error.js";

export interface Finding extends Problem {
  /** What follows `vsphere.` in the error's code. */
  code: string;
}

/** What is wrong, gathered so that the user hears all of it at once. */
export class Findings {
  readonly failures: Finding[] = [];
  readonly warnings: string[] = [];

  /** Returns undefined, to stand for whatever could not be had. */
  fail(code: string, path: string, message: string, fix: string): undefined {
    this.failures.push({ code, path, message, fix });
    return undefined;
  }

  warn(text: string): void {
    this.warnings.push(text);
  }

  throwIfFailed(): void {
    const [first, ...others] = this.failures;
    if (!first) return;
    const category = "infrastructure";
    if (others.length === 0) {
      const { code, path, message, fix } = first;
      throw new LabError({ category, code: `vsphere.${code}`, subject: path, message, fix });
    }
    throw new LabError({
      category,
      code: "vsphere.checks",
      message: `The checks of vCenter found ${this.failures.length} problems.`,
      problems: this.failures.map(({ code, ...problem }) => problem),
      fix: "Correct each of them, and run the command again.",
    });
  }
}
