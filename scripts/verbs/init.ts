import { formatTable } from "../../engine/report/format.js";
import { defineVerb, Verb, type CommonOptions, type Outcome } from "../verb.js";

interface Options extends CommonOptions {
  list?: boolean;
  name?: string;
  lab?: string;
  on?: string;
  pulumi?: boolean;
  force?: boolean;
}

export function register(program: Verb): void {
  defineVerb(program, "init [preset]", "write a lab file from a preset, by default local")
    .option("--list", "list the presets, and write nothing")
    .option("--name <name>", "the lab's name")
    .option("--lab <number>", "with rancher-course: the lab to start")
    .option(
      "--on <preset>",
      "with rancher-course: local, desktop, existing, vsphere-ubuntu or vsphere-centos (default: what this machine can carry)",
    )
    .option("--pulumi", "also write a Pulumi project beside the lab file, or add to the one that is there")
    .option("--force", "overwrite the lab file")
    .perform((preset: string | undefined, options: Options) => (options.list ? list() : init(preset, options)));
}

async function list(): Promise<Outcome> {
  const [{ listPresets }, { COURSE }, { COURSE_LABS }] = await Promise.all([
    import("../init/presets.js"),
    import("../init/course.js"),
    import("../init/course-labs.js"),
  ]);
  const presets = [...listPresets(), COURSE].map(({ name, summary }) => ({ name, summary }));
  const course = COURSE_LABS.map(({ topic, state, on }, index) => ({ lab: index + 1, topic, state, on }));
  const tables = [
    presets.map(({ name, summary }) => [name, summary]),
    [["LAB", "TOPIC", "STARTS FROM", "ON"], ...course.map(({ lab, topic, state, on }) => [`${lab}`, topic, state, on])],
  ];
  return { json: { presets, course }, text: tables.map(formatTable).join("\n\n") };
}

async function init(preset: string | undefined, options: Options): Promise<Outcome> {
  const [{ writeLab }, { suggestPreset }] = await Promise.all([
    import("../init/write-lab.js"),
    import("../init/desktop.js"),
  ]);
  const written = writeLab({ ...options, preset });
  const suggestion = preset === undefined && written.files.includes(options.file) ? await suggestPreset() : undefined;
  const lines = [
    written.files.length > 0 ? `Wrote ${written.files.join(", ")}.` : "The project has all that it needs.",
    ...(written.toAdd
      ? [`Your Pulumi program is as it was. Unless it has the lab already, add: ${written.toAdd}`]
      : []),
    ...(written.remark ? [written.remark] : []),
    `Check the settings. Next: ${written.next}`,
  ];
  if (suggestion)
    lines.push(
      `This machine has ${suggestion.found}. For VMs in it, repeat this as \`labwright init ${suggestion.preset} --force\`.`,
    );
  return { json: { ...written, ...(suggestion && { suggestion }) }, text: lines.join("\n") };
}
