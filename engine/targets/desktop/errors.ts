import { LabError, outage, type Problem } from "../../contracts/error.js";

export function desktopError(code: string, message: string, fix: string, subject?: string): LabError {
  return outage(`desktop.${code}`, message, fix, subject);
}

export interface Obstacle extends Problem {
  code: string;
}

/** So that the user hears all of it at once. */
export function refuseObstacles(obstacles: Obstacle[]): void {
  const [first, ...others] = obstacles;
  if (!first) return;
  if (others.length === 0) throw desktopError(first.code, first.message, first.fix, first.path);
  throw new LabError({
    category: "infrastructure",
    code: "desktop.checks",
    message: `The checks of this machine found ${obstacles.length} problems.`,
    problems: obstacles.map(({ code, ...problem }) => problem),
    fix: "Correct each of them, and run the command again.",
  });
}
