import type { CheckResult } from "../engine/contracts/check.js";
import { LabError } from "../engine/contracts/error.js";
import type { Context } from "../engine/contracts/events.js";
import { formatChecks, formatTable } from "../engine/report/format.js";
import type { RunningLab } from "../stacks/life-cycle.js";
import type { CommonOptions, Outcome, Run } from "./verb.js";

/** The outcome of `up` and `recreate`. A failed gate is an outcome too, since it has checks to show. */
export async function upOutcome(
  options: CommonOptions,
  run: Run,
  bringUp: (context: Context) => Promise<RunningLab>,
): Promise<Outcome> {
  let checks: CheckResult[] = [];
  const context: Context = {
    signal: run.signal,
    emit(event) {
      if (event.type === "checks") checks = event.results;
      run.emit(event);
    },
  };
  try {
    const lab = await bringUp(context);
    const { plan, ...found } = lab;
    const json = { name: plan.name, nodes: plan.nodes, ...found, causes: [], timings: run.timings() };
    return { json, text: describe(lab, options.file) };
  } catch (error) {
    if (error instanceof LabError && error.fields.category === "gate") return gatesOutcome(checks, error, run);
    throw error;
  }
}

export function gatesOutcome(checks: CheckResult[], failure: LabError | undefined, run: Run): Outcome {
  const json = { ok: !failure, checks, causes: [], timings: run.timings() };
  const text = formatChecks(checks, process.stdout);
  if (!failure) return { json, text };
  const { code, message, fix } = failure.fields;
  return { json: { ...json, error: { code, message, fix } }, text, exitCode: failure.exitCode };
}

function describe({ plan, urls, kubeconfig, checks }: RunningLab, file: string): string {
  const labwright = (verb: string): string =>
    [process.env.npm_command ? "npx labwright" : "labwright", verb, ...(file === "lab.yaml" ? [] : ["-f", file])].join(
      " ",
    );
  const nodes = plan.nodes.map(({ name, address, roles }) => [name, address, roles.join(",") || "spare"]);
  const places = Object.entries({ kubeconfig, api: urls.api, url: urls.http }).filter(([, place]) => place);
  return [
    checks.length > 0 && formatChecks(checks, process.stdout),
    `The lab ${plan.name} is up.`,
    formatTable(nodes),
    places.length > 0 && formatTable(places as string[][]),
    `Next: ${kubeconfig ? `${labwright("kubectl")} -- get nodes` : `${labwright("ssh")} ${plan.nodes[0]?.name}`}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
