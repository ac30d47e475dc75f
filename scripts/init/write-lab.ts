import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, extname, join, relative } from "node:path";
import { kubernetesOf } from "../../engine/catalogue.js";
import type { Settings } from "../../engine/contracts/description.js";
import { LabError, messageOf, refusal } from "../../engine/contracts/error.js";
import { SERVICES } from "../../engine/contracts/services.js";
import { planFromArgs, planFromFile, sketchPlan } from "../../engine/lab/load.js";
import { listOf } from "../../engine/spec/suggest.js";
import { thisLaptop } from "../../engine/targets/desktop/laptop.js";
import { packagePath } from "../../engine/workstation/paths.js";
import { inSequence, quoteForUser } from "../../engine/workstation/user-shell.js";
import { COURSE, coursePreset } from "./course.js";
import { shrinkToFit } from "./desktop.js";
import { findPreset, type Preset } from "./presets.js";
import { pulumiProject, type PulumiProject } from "./pulumi-project.js";

export interface InitRequest {
  file: string;
  preset?: string;
  name?: string;
  /** For the course: the number of a lab, and the preset that lends it a target. */
  lab?: string;
  on?: string;
  pulumi?: boolean;
  force?: boolean;
}

const DEFAULT_PRESET = "local";

export interface Written {
  name: string;
  files: string[];
  /** The next command. */
  next: string;
  /** What the user's own Pulumi program needs. */
  toAdd?: string;
  remark?: string;
}

/** Writes nothing if any of the lab's own files is in the way. */
export function writeLab(request: InitRequest, given?: Preset): Written {
  const { file } = request;
  const folder = dirname(file);
  refuseCourseFlags(request);
  // `init --pulumi` alone puts a project around the lab that is there.
  const keepLab = request.pulumi && existsSync(file) && request.preset === undefined && request.name === undefined;
  const preset = keepLab ? undefined : choosePreset(request, given);
  if (request.name !== undefined) preset?.lab.set("name", request.name);
  const { name } = preset ? planFromArgs(preset.lab.toJS(), folder) : planFromFile(file);

  const files = new Map(preset ? [[file, renderLab(preset, file)]] : []);
  for (const [fileName, text] of Object.entries(preset?.files ?? {})) files.set(join(folder, fileName), text);
  if (!request.force) refuseToOverwrite([...files.keys()]);
  const project = request.pulumi ? pulumiProject({ name, fileName: basename(file) }, folder, preset?.stack) : undefined;
  for (const [fileName, text] of Object.entries(project?.files ?? {})) files.set(join(folder, fileName), text);
  for (const [path, text] of files) write(path, text);
  const toAdd =
    project?.hadProgram && `import { Lab } from "labwright"; Lab.fromFile(${JSON.stringify(basename(file))});`;
  return {
    name,
    files: [...files.keys()],
    next: nextCommand(request, name, project),
    ...(toAdd && { toAdd }),
    ...(preset?.remark && { remark: preset.remark }),
  };
}

function choosePreset(request: InitRequest, given?: Preset): Preset {
  const { preset = DEFAULT_PRESET } = request;
  const chosen =
    given ?? (preset === COURSE.name ? coursePreset(request, thisLaptop()) : findPreset(preset, [COURSE.name]));
  if (preset === "desktop") shrinkToFit(chosen.lab, thisLaptop());
  // Written out, so that the lab has them on any target, and in a pipeline too.
  const { cluster } = sketchPlan(chosen.lab.toJS() as Settings).plan;
  if (kubernetesOf(cluster.kind)?.services && !cluster.byHand) {
    chosen.lab.set("services", chosen.lab.createNode(Object.fromEntries(SERVICES.map((name) => [name, true]))));
    chosen.lab.set("tools", true);
  }
  return chosen;
}

function refuseCourseFlags({ preset, lab, on }: InitRequest): void {
  if (preset === COURSE.name || (lab ?? on) === undefined) return;
  const message = "--lab and --on are for the course.";
  throw refusal("usage", message, `Run \`labwright init ${COURSE.name} --lab N\`.`);
}

function renderLab({ lab }: Preset, file: string): string {
  if (extname(file) === ".json") return `${JSON.stringify(lab.toJS(), null, 2)}\n`;
  const schema = relative(dirname(file), packagePath("lab.schema.json")).replaceAll("\\", "/");
  return `# yaml-language-server: $schema=${encodeURI(schema)}\n${lab.toString()}`;
}

function refuseToOverwrite(paths: string[]): void {
  const present = paths.filter((path) => existsSync(path));
  if (present.length === 0) return;
  const message = `${listOf(present, "and")} already ${present.length === 1 ? "exists" : "exist"}.`;
  const fix = "Name another place with -f FILE, or overwrite with --force.";
  throw refusal("init.exists", message, fix);
}

function write(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  } catch (error) {
    const message = `Cannot write ${path}: ${messageOf(error)}`;
    const fix = "Name a place that you can write to with -f FILE.";
    throw new LabError({ category: "input", code: "init.unwritable", message, fix }, { cause: error });
  }
}

function nextCommand({ file }: InitRequest, name: string, project?: PulumiProject): string {
  if (!project) return file === "lab.yaml" ? "labwright up" : `labwright up -f ${quoteForUser(file)}`;
  const enter = dirname(file) === "." ? [] : [`cd ${quoteForUser(dirname(file))}`];
  const newStack = project.hadProgram ? [] : [`pulumi stack init ${name}`];
  return inSequence([...enter, "npm install", ...newStack, "pulumi up"]);
}
