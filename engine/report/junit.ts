import library, { type Builder } from "junit-report-builder";
import type { CheckResult } from "../contracts/check.js";
import { printable } from "./text.js";

export interface Step {
  name: string;
  seconds: number;
  /** Absent if it went well. */
  failure?: { type: string; message: string };
}

/** One suite for the steps of a run, and one for its gates. */
export function toJunit(lab: string, steps: Step[], checks: CheckResult[]): string {
  const report = newReport();
  const run = report.testSuite().name("labwright.run").property("lab", lab);
  for (const { name, seconds, failure } of steps) {
    const test = run.testCase().className("labwright.run").name(name).time(seconds);
    if (failure) test.failure(printable(failure.message), failure.type);
  }
  if (checks.length === 0) return report.build();
  const gates = report.testSuite().name("labwright.gates");
  for (const { id, status, summary, fix } of checks) {
    const test = gates.testCase().className("labwright.gates").name(id);
    if (status === "fail") test.failure(printable([summary, fix].filter(Boolean).join("\n")), id);
    else test.standardOutput(printable(summary));
    if (status === "blocked" || status === "skipped") test.skipped();
  }
  return report.build();
}

export interface Suite {
  name: string;
  cases: { name: string; status: "passed" | "failed" | "skipped"; seconds: number; message: string }[];
}

export function suitesAsJunit(suites: Suite[]): string {
  const report = newReport();
  for (const { name: title, cases } of suites) {
    const suite = report.testSuite().name(printable(title));
    for (const { name, status, seconds, message } of cases) {
      const test = suite.testCase().className(printable(title)).name(printable(name)).time(seconds);
      if (status === "failed") test.failure(printable(message));
      if (status === "skipped") test.skipped().standardOutput(printable(message));
    }
  }
  return report.build();
}

/** Its types describe a `default` that its CommonJS build does not have. */
function newReport(): Builder {
  return (library as unknown as Builder).newBuilder();
}
