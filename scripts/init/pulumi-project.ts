// A Pulumi project around a lab file. Files that are there already are added to, and lose nothing.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isPlainObject } from "es-toolkit/predicate";
import { attempt } from "es-toolkit/util";
import { Document, isMap, parseDocument } from "yaml";
import { LabError, messageOf, refusal } from "../../engine/contracts/error.js";
import { valueAt } from "../../engine/spec/paths.js";
import { packagePath } from "../../engine/workstation/paths.js";
import { readUserText } from "../../engine/workstation/user-text.js";

const LAB = 'const lab = Lab.fromFile(new Config("labwright").get("file") ?? "lab.yaml");';
const PROGRAMS = {
  module: `import { Config } from "@pulumi/pulumi";
import { Lab } from "labwright";

${LAB}

export const { nodes, kubeconfig, urls, gates } = lab;
`,
  commonjs: `const { Config } = require("@pulumi/pulumi");

module.exports = async () => {
  const { Lab } = await import("labwright");
  ${LAB}
  const { nodes, kubeconfig, urls, gates } = lab;
  return { nodes, kubeconfig, urls, gates };
};
`,
};
const PROVIDER = { name: "labwright", path: "./node_modules/labwright/bin" };

export interface PulumiProject {
  /** By name. One that needs no change is left out. */
  files: Record<string, string>;
  /** The folder had a Pulumi program, which the user must add the lab to. */
  hadProgram: boolean;
}

export function pulumiProject(
  lab: { name: string; fileName: string },
  folder: string,
  stack?: Document,
): PulumiProject {
  // Pulumi has other rules for settings in the project's own namespace, so a project must not be called labwright.
  const name = `${lab.name}-lab`;
  const manifest = readManifest(join(folder, "package.json"));
  const own = ["yaml", "yml", "json"].map((type) => `Pulumi.${type}`).find((file) => existsSync(join(folder, file)));
  const program = own ? undefined : newProgram(folder, manifest?.value.type ?? (manifest ? "commonjs" : "module"));
  const project = {
    name,
    description: "A Kubernetes lab made by Labwright",
    runtime: { name: "nodejs", options: { typescript: false } },
    main: program?.file,
  };
  const projectFile = own ?? "Pulumi.yaml";
  const stackFile = `Pulumi.${lab.name}.yaml`;
  const ownStack = stack?.clone();
  ownStack?.setIn(["config", "labwright:file"], lab.fileName);
  const files = {
    [projectFile]: edited(join(folder, projectFile), new Document(project), (document, path) => {
      requireNode(document, path);
      const providers = (valueAt(document.toJS(), ["plugins", "providers"]) ?? []) as { name?: string }[];
      if (providers.length === 0) document.setIn(["plugins", "providers"], [PROVIDER]);
      else if (!providers.some(({ name }) => name === PROVIDER.name))
        document.addIn(["plugins", "providers"], PROVIDER);
      addConfig(document, { "labwright:file": { value: lab.fileName } });
    }),
    "package.json": withDependencies(manifest ?? { value: { name, private: true, type: "module" }, indent: "  " }),
    ...(program && { [program.file]: program.text }),
    ...(ownStack && {
      [stackFile]: edited(join(folder, stackFile), ownStack, (document) =>
        addConfig(document, { "labwright:file": lab.fileName }),
      ),
    }),
  };
  const changed = Object.entries(files).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return { files: Object.fromEntries(changed), hadProgram: own !== undefined };
}

interface Manifest {
  value: Record<string, unknown>;
  indent: string;
}

function readManifest(path: string): Manifest | undefined {
  if (!existsSync(path)) return undefined;
  const text = readUserText(path);
  const [error, value] = attempt((): unknown => JSON.parse(text));
  if (!isPlainObject(value)) throw unusable(path, error ? messageOf(error) : "it holds no object");
  return { value, indent: /^[ \t]+/m.exec(text)?.[0] ?? "  " };
}

/** A version that the user has chosen stays. */
function withDependencies({ value, indent }: Manifest): string | undefined {
  const ours = JSON.parse(readFileSync(packagePath("package.json"), "utf8")) as unknown;
  const needed = Object.entries({
    "@pulumi/pulumi": valueAt(ours, ["dependencies", "@pulumi/pulumi"]),
    labwright: `file:${packagePath().replaceAll("\\", "/")}`,
  }).filter(([name]) => !["dependencies", "devDependencies"].some((list) => valueAt(value, [list, name])));
  if (needed.length === 0) return undefined;
  const dependencies = { ...(value.dependencies as object), ...Object.fromEntries(needed) };
  return `${JSON.stringify({ ...value, dependencies }, null, indent)}\n`;
}

/** In the project's own kind of module, and under a name that is free. */
function newProgram(folder: string, type: unknown): { file: string; text: string } {
  const text = type === "module" ? PROGRAMS.module : PROGRAMS.commonjs;
  const isFree = (path: string): boolean => !existsSync(path) || readUserText(path) === text;
  const file = ["index.js", "lab-program.js"].find((name) => isFree(join(folder, name)));
  if (file) return { file, text };
  throw unusable(join(folder, "lab-program.js"), "it exists, as index.js does, and one of the two names is needed");
}

/** Undefined if the file is there, and the edit changes nothing. */
function edited(
  path: string,
  ifMissing: Document,
  edit: (document: Document, path: string) => void,
): string | undefined {
  const isThere = existsSync(path);
  const document = isThere ? parseDocument(readUserText(path)) : ifMissing;
  const [error] = document.errors;
  if (error) throw unusable(path, error.message.split("\n")[0] ?? "");
  const before = JSON.stringify(document);
  edit(document, path);
  if (isThere && JSON.stringify(document) === before) return undefined;
  return path.endsWith(".json") ? `${JSON.stringify(document, null, 2)}\n` : document.toString({ lineWidth: 0 });
}

function addConfig(document: Document, settings: Record<string, unknown>): void {
  if (!isMap(document.get("config"))) document.set("config", document.createNode({}));
  for (const [key, value] of Object.entries(settings))
    if (!document.hasIn(["config", key])) document.setIn(["config", key], value);
}

function requireNode(project: Document, path: string): void {
  const runtime = project.getIn(["runtime", "name"]) ?? project.get("runtime");
  if (runtime !== "nodejs") throw unusable(path, `its runtime is ${String(runtime)}, and a lab needs nodejs`);
}

function unusable(path: string, cause: string): LabError {
  return refusal(
    "init.project",
    `Cannot add the lab to ${path}: ${cause}.`,
    "Correct that file, or put the lab in a folder of its own with -f FOLDER/lab.yaml. Nothing was written.",
    path,
  );
}
