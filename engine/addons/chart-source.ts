// Charts and their values, on the workstation.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { isPlainObject } from "es-toolkit";
import type { ChartPlan } from "../contracts/addons.js";
import { LabError, refusal } from "../contracts/error.js";
import { type Context, progress } from "../contracts/events.js";
import { endOf } from "../host/commands.js";
import { stretch } from "../host/pace.js";
import { helmProgram, toolIn } from "../kubernetes/tools.js";
import { withWorkspace } from "../lab/workspace.js";
import { moveIntoPlace } from "../workstation/busy-files.js";
import { withLock } from "../workstation/lock.js";
import { cacheFolder } from "../workstation/paths.js";
import { badFile, readYamlFile } from "./user-files.js";

const PULL_SECONDS = 90;

/** The path of the chart. One from a repository is fetched once, and kept in the cache. */
export async function ensureChart(lab: string, { name, source }: ChartPlan, context: Context): Promise<string> {
  if ("path" in source) return requireLocalChart(source.path);
  const { repository, chart, version } = source;
  const key = createHash("sha256")
    .update(JSON.stringify([repository, chart, version]))
    .digest("hex")
    .slice(0, 12);
  const path = join(cacheFolder(), "charts", `${chart.replaceAll("/", "-")}-${version}-${key}.tgz`);
  if (existsSync(path)) return path;

  await helmProgram(context);
  progress(context, `fetching ${chart} ${version} from ${repository}`);
  await withLock(path, context, () =>
    withWorkspace(lab, "addons", async ({ folder }) => {
      // Another lab may have fetched it while we waited.
      if (existsSync(path)) return;
      const from = repository.startsWith("oci:") ? [`${repository}/${chart}`] : [chart, "--repo", repository];
      const limited = {
        ...context,
        signal: AbortSignal.any([context.signal, AbortSignal.timeout(Math.ceil(PULL_SECONDS * 1000 * stretch()))]),
      };
      const { exitCode, stderr } = await toolIn(folder, helmProgram)(
        ["pull", ...from, "--version", version],
        limited,
      ).catch((error: unknown) => {
        if (context.signal.aborted || !limited.signal.aborted) throw error;
        return { exitCode: 1, stderr: `it did not arrive in ${PULL_SECONDS} s` };
      });
      const archive = readdirSync(folder).find((file) => file.endsWith(".tgz"));
      if (exitCode !== 0 || !archive) throw notFetched(name, source, stderr);
      await copyFile(join(folder, archive), `${path}.partial`);
      await moveIntoPlace(`${path}.partial`, path);
    }),
  );
  return path;
}

/** The text of the chart's file of values, if it has one. */
export function readValuesFile({ valuesFile }: ChartPlan): string {
  if (!valuesFile) return "";
  const { text, documents } = readYamlFile(valuesFile);
  const { line } = documents.find(({ value }) => !isPlainObject(value)) ?? {};
  if (line)
    throw badFile(valuesFile, {
      line,
      message: "Values must be a map.",
      fix: "Write them as the chart's values.yaml does.",
    });
  return text;
}

/** Of a chart's files and all its values. Short enough for a label. */
export function digestOf(chartPath: string, values: unknown): string {
  const hash = createHash("sha256").update(JSON.stringify(values));
  const isFolder = statSync(chartPath).isDirectory();
  for (const name of isFolder ? readdirSync(chartPath, { recursive: true, encoding: "utf8" }).sort() : [""]) {
    const file = join(chartPath, name);
    if (statSync(file).isFile()) hash.update(`\0${name.replaceAll("\\", "/")}\0`).update(readFileSync(file));
  }
  return hash.digest("hex").slice(0, 32);
}

function requireLocalChart(path: string): string {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isFile() || existsSync(join(path, "Chart.yaml"))) return path;
  const message = found ? `The folder ${path} has no Chart.yaml.` : `There is no chart at ${path}.`;
  throw refusal("chart.missing", message, "Correct its `path`, which starts at the lab file's folder.", path);
}

function notFetched(
  name: string,
  { repository, chart, version }: Exclude<ChartPlan["source"], { path: string }>,
  stderr: string,
): LabError {
  const isMissing = /chart ".*" .*not found in|: not found$/m.test(stderr);
  return new LabError({
    category: isMissing ? "input" : "infrastructure",
    code: isMissing ? "chart.missing" : "chart.unreachable",
    subject: repository,
    message: `Cannot get the chart ${chart} ${version} from ${repository}: ${endOf(stderr).replace(/^Error: /, "")}`,
    fix: isMissing
      ? `Correct the chart or version of ${name}. \`helm search repo --versions\` lists what there is.`
      : `Let this machine reach it, through HTTPS_PROXY if need be, or point the \`repository\` of ${name} at a mirror.`,
  });
}
