import type { CauseReport } from "../engine/contracts/cause.js";
import type { CheckResult } from "../engine/contracts/check.js";
import { LabError } from "../engine/contracts/error.js";
import type { Context } from "../engine/contracts/events.js";
import { formatDiagnosis } from "../engine/report/causes.js";
import { formatChecks, formatTable } from "../engine/report/format.js";
import { printable } from "../engine/report/text.js";
import { quoteForUser } from "../engine/workstation/user-shell.js";
import type { LabSummary } from "../stacks/update.js";
import { describeHandout } from "./handout-text.js";
import type { CommonOptions, Outcome, Run } from "./verb.js";

/** The outcome of a verb that ends with the gates. A failure that was diagnosed is an outcome too, since it has causes to show. */
export async function upOutcome(
  options: CommonOptions,
  run: Run,
  bringUp: (context: Context) => Promise<LabSummary & { headline?: string }>,
): Promise<Outcome> {
  let diagnosis: { checks: CheckResult[]; causes: CauseReport[] } | undefined;
  const context: Context = {
    signal: run.signal,
    emit(event) {
      if (event.type === "diagnosis") diagnosis = event;
      run.emit(event);
    },
  };
  try {
    const lab = await bringUp(context);
    const { plan, headline = `The lab ${plan.name} is up.`, ...found } = lab;
    const json = { name: plan.name, nodes: plan.nodes, ...found, causes: [], timings: run.timings() };
    return { json, text: describe(lab, headline, options.file) };
  } catch (error) {
    if (!(error instanceof LabError) || !diagnosis) throw error;
    const { checks, causes } = diagnosis;
    const { code, message, fix } = error.fields;
    const headline = printable(message.split("\nCause: ")[0] ?? "");
    const json = { ok: false, checks, causes, timings: run.timings(), error: { code, message, fix } };
    return { json, text: `${headline}\n\n${formatDiagnosis(diagnosis, process.stdout)}`, exitCode: error.exitCode };
  }
}

function describe({ plan, urls, kubeconfig, checks, handout }: LabSummary, headline: string, file: string): string {
  const labwright = (verb: string): string =>
    [
      process.env.npm_command ? "npx labwright" : "labwright",
      verb,
      ...(file === "lab.yaml" ? [] : ["-f", quoteForUser(file)]),
    ].join(" ");
  const nodes = plan.nodes.map(({ name, address, roles }) => [name, address, roles.join(",") || "spare"]);
  const places = Object.entries({
    kubeconfig,
    api: urls.api,
    url: urls.http,
    console: urls.console,
    rancher: urls.rancher,
  }).filter(([, place]) => place);
  return [
    checks.length > 0 && formatChecks(checks, process.stdout),
    headline,
    formatTable(nodes),
    places.length > 0 && formatTable(places as string[][]),
    (urls.console ?? urls.rancher) && `\`${labwright("logins")}\` shows the console's users and passwords.`,
    handout
      ? `${describeHandout(handout)}, then ${labwright("check")}`
      : `Next: ${kubeconfig ? `${labwright("kubectl")} -- get nodes` : `${labwright("ssh")} ${plan.nodes[0]?.name}`}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
