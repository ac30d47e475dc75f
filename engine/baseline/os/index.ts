import { refusal } from "../../contracts/error.js";
import { alma9 } from "./alma-9.js";
import { centos7 } from "./centos-7.js";
import { centosStream9 } from "./centos-stream-9.js";
import { debian13 } from "./debian-13.js";
import { rocky9 } from "./rocky-9.js";
import type { System } from "./system.js";
import { ubuntu2204 } from "./ubuntu-22.04.js";
import { ubuntu2404 } from "./ubuntu-24.04.js";

export const SYSTEMS: System[] = [ubuntu2204, ubuntu2404, centos7, centosStream9, rocky9, alma9, debian13];

export function systemNamed(name: string): System {
  const system = SYSTEMS.find((candidate) => candidate.name === name);
  if (system) return system;
  const fix = `Set \`os\` to one of ${SYSTEMS.map((known) => known.name).join(", ")}.`;
  throw refusal("baseline.unknown-os", `There is no baseline for ${name}.`, fix);
}
