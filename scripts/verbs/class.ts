import * as access from "../class/access.js";
import * as course from "../class/course.js";
import * as fault from "../class/fault.js";
import * as health from "../class/health.js";
import * as lesson from "../class/lesson.js";
import * as lifeCycle from "../class/life-cycle.js";
import * as portal from "../class/portal.js";
import { Verb } from "../verb.js";

export function register(program: Verb): void {
  const parent = program.command("class").description("a lab for each student, all from one lab file");
  for (const verbs of [lifeCycle, health, access, portal, course, lesson, fault]) verbs.register(parent);
}
