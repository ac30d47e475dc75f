import type { DistroEntry } from "../distro.js";

/** Prepared hosts, for a course in which the install is the lesson. */
export const none: DistroEntry<Record<never, never>> = { kind: "none" };
