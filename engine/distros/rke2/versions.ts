import type { Release } from "../../contracts/description.js";

/**
 * The first and last patch of each minor. Those before February 2024 are left out, since not all of them serve etcd's
 * HTTP on the port where the gates ask.
 */
const PATCHES: Record<string, [first: number, last: number]> = {
  "1.26": [14, 15],
  "1.27": [11, 16],
  "1.28": [7, 15],
  "1.29": [2, 15],
  "1.30": [0, 14],
  "1.31": [0, 14],
  "1.32": [0, 13],
  "1.33": [0, 13],
  "1.34": [1, 10],
  "1.35": [0, 7],
  "1.36": [0, 3],
};
/** The newest build, where it is not the first. A line past its end of life stays on its first, which is public. */
const BUILDS: Record<string, number> = {
  "1.32.11": 3,
  "1.33.7": 3,
  "1.33.10": 3,
  "1.33.12": 2,
  "1.33.13": 2,
  "1.34.3": 3,
  "1.34.6": 3,
  "1.34.8": 2,
  "1.35.0": 3,
  "1.35.3": 3,
  "1.35.5": 2,
  "1.36.1": 2,
};
const OLDEST_MINOR = 26;

export const RELEASES: Release[] = Object.entries(PATCHES).flatMap(([minor, [first, last]]) =>
  Array.from({ length: last - first + 1 }, (_, index) => {
    const version = `${minor}.${first + index}`;
    return { version, name: `v${version}+rke2r${BUILDS[version] ?? 1}` };
  }),
);

export function releaseNamed(name: string): Release | undefined {
  const [, series = "", minor, patch, build] = /^v?(1\.(\d+))\.(\d+)\+rke2r(\d+)$/.exec(name) ?? [];
  if (!(Number(minor) >= OLDEST_MINOR) || Number(patch) < (PATCHES[series]?.[0] ?? 0)) return undefined;
  return { version: `${series}.${patch}`, name: `v${series}.${patch}+rke2r${build}` };
}
