import type { CheckResult } from "../contracts/check.js";
import { messageOf } from "../contracts/error.js";
import { type Context, runTask, warn } from "../contracts/events.js";
import { openApi } from "../kubernetes/api.js";
import { type Tools, withTools } from "../kubernetes/tools.js";
import { withFleet } from "../lab/fleet.js";
import type { Fleet, Lab } from "../lab/lab.js";
import { revealAll } from "../workstation/secrets.js";
import { digestOf, ensureChart, readValuesFile } from "./chart-source.js";
import { NAME_GATES } from "./gates/index.js";
import { applyManifests, readManifests } from "./manifests.js";
import { chartsOf, releaseId } from "./plan/index.js";
import { RANCHER_RELEASE } from "./plan/rancher-charts.js";
import { proveAddons } from "./prove.js";
import { dropContainer, ensureContainer } from "./rancher/container.js";
import { rancherPassword } from "./rancher/password.js";
import { secretValues } from "./rancher/values.js";
import { type Helm, installRelease, listReleases, uninstallRelease } from "./releases.js";

export type SeededLab = Lab & { seed: string };

export interface AppliedAddons {
  /** The digests of the manifests. */
  manifests: string[];
  results: CheckResult[];
}

/** Installs what is missing or has changed, removes what the plan has dropped, and runs Rancher's gates. `applied` is the last run's `manifests`. */
export async function applyAddons(lab: SeededLab, applied: string[], context: Context): Promise<AppliedAddons> {
  const { plan, seed } = lab;
  const { rancher, manifests: paths = [] } = plan.addons ?? {};
  const manifests = readManifests(paths);
  await withFleet(lab, async (fleet) => {
    if (rancher?.node) {
      const [host, title] = [fleet.hosts.get(rancher.node), `Start Rancher ${rancher.version} on ${rancher.node}`];
      await runTask(context, { phase: "addons", title }, (context) =>
        ensureContainer(host, plan, rancher, rancherPassword(rancher, seed), context),
      );
    }
    await inCluster(fleet, lab.kubeconfig, async (helm, { kubectl }) => {
      await convergeCharts(helm, lab, context);
      await applyManifests(kubectl, manifests, applied, context);
    });
  });
  const results = rancher ? await proveAddons(lab, { access: { seed } }, context) : [];
  return { manifests: manifests.map(({ digest }) => digest), results };
}

/** What manifests have made stays. It needs no living node. */
export async function removeAddons(lab: SeededLab, context: Context): Promise<void> {
  await dropContainer(lab, context);
  // Helm's records decide, not the plan: a chart that it has dropped may have failed to go.
  await withFleet(lab, async (fleet) => {
    const bare = { ...lab, plan: { ...lab.plan, addons: undefined } };
    await inCluster(fleet, lab.kubeconfig, (helm) => convergeCharts(helm, bare, context)).catch((error: unknown) => {
      context.signal.throwIfAborted();
      warn(context, `The lab's charts may still be installed: ${messageOf(error)}`);
    });
  });
}

async function convergeCharts(helm: Helm, lab: SeededLab, context: Context): Promise<void> {
  const { plan, seed } = lab;
  const task = (title: string, work: (context: Context) => Promise<void>): Promise<void> =>
    runTask(context, { phase: "addons", title }, work);
  const [charts, releases] = [chartsOf(plan), await listReleases(helm.api, context.signal)];
  // First, since a chart that has moved to another name may own the same objects. cert-manager's users go before it.
  const dropped = releases.filter((release) => release.digest && !charts.map(releaseId).includes(releaseId(release)));
  for (const release of dropped.sort((a, b) => Number(a.name === "cert-manager") - Number(b.name === "cert-manager"))) {
    await task(`Uninstall the chart ${release.name}`, (context) => uninstallRelease(helm.run, release, context));
  }
  const rancher = plan.addons?.rancher?.node ? undefined : plan.addons?.rancher;
  const isRancher = (release: Parameters<typeof releaseId>[0]): boolean =>
    releaseId(release) === releaseId(RANCHER_RELEASE);
  // Its name does not depend on Rancher, which takes minutes to start.
  if (rancher && !releases.some(isRancher)) await proveAddons(lab, { access: { seed }, only: NAME_GATES }, context);
  for (const chart of charts) {
    const path = await ensureChart(plan.name, chart, context);
    const values = {
      ...(rancher && isRancher(chart) && secretValues(plan, rancherPassword(rancher, seed))),
      ...revealAll(chart.values),
    };
    const [digest, present] = [
      digestOf(path, [readValuesFile(chart), values]),
      releases.find((release) => releaseId(release) === releaseId(chart)),
    ];
    if (present?.digest === digest && present.status === "deployed") continue;
    await task(`${present ? "Upgrade" : "Install"} the chart ${chart.name}`, (context) =>
      installRelease(helm, { ...chart, path, values, digest }, present, context),
    );
  }
}

async function inCluster(
  fleet: Fleet,
  kubeconfig: string | undefined,
  work: (helm: Helm, tools: Tools) => Promise<void>,
): Promise<void> {
  if (kubeconfig === undefined) return;
  const api = openApi(fleet, kubeconfig);
  await withTools(fleet, kubeconfig, (tools) => work({ run: tools.helm, api, fleet }, tools)).finally(() =>
    api.close(),
  );
}
