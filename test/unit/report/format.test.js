import { afterEach, expect, test, vi } from "vitest";
import { formatChecks, formatError, formatTable } from "../../../engine/report/format.js";

afterEach(() => vi.unstubAllEnvs());

const results = [
  { id: "api.ready", status: "fail", nodes: ["b"], summary: "b:\x1b[2J down", fix: "Start it." },
  { id: "dns.service", status: "blocked", nodes: [], summary: "Blocked by api.ready" },
];

test("aligns a table, with no trailing space", () => {
  expect(
    formatTable([
      ["NODE", "ROLES"],
      ["demo-10", ""],
    ]),
  ).toBe("NODE     ROLES\ndemo-10");
});

test("lists checks, each with its fix", () => {
  expect(formatChecks(results, {}).split("\n")).toEqual([
    "fail     api.ready    b: down",
    "                      Fix: Start it.",
    "blocked  dns.service  Blocked by api.ready",
  ]);
});

test("colours only a terminal, and not under NO_COLOR", () => {
  vi.stubEnv("TERM", "xterm").stubEnv("NO_COLOR", undefined);
  expect(formatChecks(results, { isTTY: true })).toContain("\x1b[31mfail");
  vi.stubEnv("NO_COLOR", "1");
  expect(formatChecks(results, { isTTY: true })).toBe(formatChecks(results, {}));
});

test("lists each problem with its place, cause and fix", () => {
  const problems = [
    { file: "lab.yaml", line: 3, column: 1, path: "nodse", message: "Unknown key.", fix: "Write nodes." },
    { path: "name", message: "It is missing.", fix: "Add it." },
  ];
  expect(
    formatError({ code: "spec.invalid", message: "Two mistakes.", fix: "Repair them.", problems }, {}).split("\n"),
  ).toEqual([
    "Error: Two mistakes. [spec.invalid]",
    "  lab.yaml:3:1: nodse: Unknown key.",
    "    Fix: Write nodes.",
    "  name: It is missing.",
    "    Fix: Add it.",
    "Fix: Repair them.",
  ]);
});
