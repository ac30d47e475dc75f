import { readFileSync } from "node:fs";
import { type Document, stringify } from "yaml";
import { packagePath } from "../../engine/workstation/paths.js";

const PROGRAM = `import { Config } from "@pulumi/pulumi";
import { Lab } from "labwright";

const lab = Lab.fromFile(new Config("labwright").get("file") ?? "lab.yaml");

export const { nodes, kubeconfig, urls, gates } = lab;
`;

/** The files of a Pulumi project that runs the lab file beside them, by name. */
export function pulumiProject(lab: { name: string; fileName: string }, stack?: Document): Record<string, string> {
  const ours = JSON.parse(readFileSync(packagePath("package.json"), "utf8")) as {
    dependencies: Record<string, string>;
  };
  // Pulumi has other rules for settings in the project's own namespace, so a project must not be called labwright.
  const name = `${lab.name}-lab`;
  const project = {
    name,
    description: "A Kubernetes lab made by Labwright",
    runtime: { name: "nodejs", options: { typescript: false } },
    main: "index.js",
    plugins: { providers: [{ name: "labwright", path: "./node_modules/labwright/bin" }] },
    config: { "labwright:file": { value: lab.fileName } },
  };
  const dependencies = {
    "@pulumi/pulumi": ours.dependencies["@pulumi/pulumi"],
    labwright: `file:${packagePath().replaceAll("\\", "/")}`,
  };
  const ownStack = stack?.clone();
  ownStack?.setIn(["config", "labwright:file"], lab.fileName);
  return {
    "Pulumi.yaml": stringify(project),
    "package.json": `${JSON.stringify({ name, private: true, type: "module", dependencies }, null, 2)}\n`,
    "index.js": PROGRAM,
    ...(ownStack && { [`Pulumi.${lab.name}.yaml`]: ownStack.toString() }),
  };
}
