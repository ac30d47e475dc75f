// Without a version in its path, a request means whatever the engine's newest API makes of it.

/** Docker 25's. Docker 29.0 takes none before it, and Docker 24 none after 1.43, so no one version suits all. */
export const API_VERSION = "1.44";
/** The first that can give a guest a cgroup namespace. */
const OLDEST_API_VERSION = "1.41";

/** The nearest to ours that the engine takes, or undefined if the engine is too old. */
export function apiVersionFor(engine: { ApiVersion: string; MinAPIVersion?: string }): string | undefined {
  const minor = (version: string): number => Number(version.split(".")[1]);
  const { ApiVersion: newest, MinAPIVersion: oldest = OLDEST_API_VERSION } = engine;
  if (minor(newest) < minor(OLDEST_API_VERSION)) return undefined;
  return `1.${Math.max(minor(oldest), Math.min(minor(newest), minor(API_VERSION)))}`;
}
