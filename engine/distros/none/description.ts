import type { DistroDescription } from "../../contracts/description.js";

/** Prepared hosts, for a course in which the install is the lesson. */
export const none: DistroDescription = { kind: "none" };
