import { packageVersion } from "../engine/workstation/paths.js";
import { addExamples } from "./examples.js";
import { addSeatOption } from "./seat-option.js";
import { Verb } from "./verb.js";
import * as bundle from "./verbs/bundle.js";
import * as certificates from "./verbs/certificates.js";
import * as check from "./verbs/check.js";
import * as checkpoint from "./verbs/checkpoint.js";
import * as classVerbs from "./verbs/class.js";
import * as completion from "./verbs/completion.js";
import * as destroy from "./verbs/destroy.js";
import * as doctor from "./verbs/doctor.js";
import * as etcd from "./verbs/etcd.js";
import * as exec from "./verbs/exec.js";
import * as explain from "./verbs/explain.js";
import * as exportVerb from "./verbs/export.js";
import * as fault from "./verbs/fault.js";
import * as forward from "./verbs/forward.js";
import * as handout from "./verbs/handout.js";
import * as images from "./verbs/images.js";
import * as importVerb from "./verbs/import.js";
import * as init from "./verbs/init.js";
import * as kubeconfig from "./verbs/kubeconfig.js";
import * as kubectl from "./verbs/kubectl.js";
import * as lesson from "./verbs/lesson.js";
import * as list from "./verbs/list.js";
import * as load from "./verbs/load.js";
import * as logins from "./verbs/logins.js";
import * as plan from "./verbs/plan.js";
import * as pool from "./verbs/pool.js";
import * as portal from "./verbs/portal.js";
import * as preflight from "./verbs/preflight.js";
import * as reap from "./verbs/reap.js";
import * as recreate from "./verbs/recreate.js";
import * as repair from "./verbs/repair.js";
import * as reset from "./verbs/reset.js";
import * as run from "./verbs/run.js";
import * as ssh from "./verbs/ssh.js";
import * as start from "./verbs/start.js";
import * as status from "./verbs/status.js";
import * as stop from "./verbs/stop.js";
import * as template from "./verbs/template.js";
import * as up from "./verbs/up.js";
import * as validate from "./verbs/validate.js";

const GROUPS = {
  "Start here:": [init, up, kubectl, doctor, destroy],
  "Write a lab file:": [validate, plan, importVerb, exportVerb, images, template],
  "Work in a lab:": [status, list, ssh, exec, load, forward, kubeconfig, logins, handout],
  "Find and repair faults:": [preflight, check, explain, repair, bundle],
  "Learn:": [lesson, portal, fault],
  "Pause, save and go back:": [stop, start, checkpoint, reset, etcd, certificates, recreate],
  "Run many labs:": [classVerbs, run, pool, reap],
  "Other:": [completion],
};

export function makeProgram(): Verb {
  const program = new Verb("labwright")
    .description("Kubernetes training labs from one file, proven healthy")
    .version(packageVersion())
    .configureOutput({ outputError: () => undefined })
    .exitOverride();
  for (const [heading, verbs] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const verb of verbs) verb.register(program);
  }
  program.helpCommand(true);
  addSeatOption(program);
  addExamples(program);
  return program;
}
