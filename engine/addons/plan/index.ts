import type { AddonsPlan, ChartPlan, RancherPlan, RegistrationPlan } from "../../contracts/addons.js";
import type { Path } from "../../contracts/description.js";
import { hasKubernetes, type Plan } from "../../contracts/plan.js";
import type { Draft } from "../../spec/draft.js";
import type { Findings } from "../../spec/findings.js";
import { chartTimeout } from "./rancher-charts.js";

// Helm and server-side apply both need it.
const OLDEST_MINOR = 22;

export function planAddons(
  draft: Draft,
  plan: Plan,
  rancher: RancherPlan | undefined,
  findings: Findings,
): AddonsPlan | undefined {
  const inCluster = (["charts", "manifests", "register"] as const).filter(
    (key) => Object.keys(draft[key] ?? {}).length > 0,
  );
  const isTooOld = plan.cluster.version !== undefined && !hasKubernetes(plan, OLDEST_MINOR);
  for (const key of !draft.distro.kubernetes || isTooOld ? inCluster : []) {
    const message = `A cluster of kind ${plan.cluster.kind} cannot take ${key === "register" ? "Rancher's agent" : key}.`;
    findings.refuse({ path: [key], atKey: true, message, fix: "Remove it, or use rke2 or rke." }, "cluster.kind");
  }
  const charts = planCharts(draft, rancher, findings);
  const register = planRegistration(draft, rancher, findings);
  if (!rancher && inCluster.length === 0) return undefined;
  return { ...(rancher && { rancher }), charts, manifests: draft.manifests ?? [], ...(register && { register }) };
}

function planCharts(draft: Draft, rancher: RancherPlan | undefined, findings: Findings): ChartPlan[] {
  const taken = (rancher?.charts ?? []).map(releaseId);
  return (draft.charts ?? []).flatMap((spec, index): ChartPlan[] => {
    const { name, namespace = name, repository, chart = name, version, path, values = {}, valuesFile } = spec;
    const refuse = (key: Path, message: string, fix: string): [] => {
      findings.refuse({ path: ["charts", index, ...key], message, fix }, "charts.repository", "charts.path");
      return [];
    };
    const id = releaseId({ name, namespace });
    if (taken.includes(id))
      return refuse(["name"], `The lab already has a release ${id}.`, "Give it another name or namespace.");
    taken.push(id);
    const source = path ? { path } : repository && version && { repository, chart, version };
    if (path && (repository ?? version ?? spec.chart))
      return refuse(["path"], "A chart with a path has no repository, chart or version.", "Remove one or the other.");
    if (!path && !repository)
      return refuse([], "The chart comes from nowhere.", "Add its repository and version, or its path.");
    if (!source)
      return refuse(
        ["version"],
        "Without a version, each seat could get another chart.",
        'Add one, such as version: "1.2.3".',
      );
    return [
      {
        name,
        namespace,
        source,
        values,
        ...(valuesFile && { valuesFile }),
        ...chartTimeout(spec.timeout),
      },
    ];
  });
}

function planRegistration(
  draft: Draft,
  rancher: RancherPlan | undefined,
  findings: Findings,
): RegistrationPlan | undefined {
  if (!draft.register) return undefined;
  const { lab, url, name = draft.name, ...login } = draft.register;
  const refuse = (key: Path, message: string, fix: string): undefined =>
    void findings.refuse(
      { path: ["register", ...key], message, fix },
      "register.lab",
      "register.url",
      "register.token",
      "register.password",
    );
  if (rancher && !rancher.node)
    return refuse([], "A cluster that runs Rancher cannot be registered with another.", "Remove rancher or register.");
  if (name === "local")
    return refuse(["name"], "Rancher calls its own cluster local.", "Give register.name another name.");
  if (lab) {
    const [extra] = Object.keys({ ...login, ...(url && { url }) });
    if (extra)
      return refuse(
        [extra],
        `That lab's state says where its Rancher is, and how to log in.`,
        "Remove it, or remove lab.",
      );
    if (lab === draft.name && !draft.rancher)
      return refuse(["lab"], "This lab has no Rancher.", "Name the lab that has one.");
    return { name, lab };
  }
  if (!url) return refuse([], "No Rancher is named.", "Add lab, or url with a token or a password.");
  if (!login.token === !login.password)
    return refuse([], "Rancher needs one way to log in.", "Give either token or password.");
  return { name, url, ...login };
}

export function releaseId({ namespace, name }: Pick<ChartPlan, "name" | "namespace">): string {
  return `${namespace}/${name}`;
}

/** Rancher's come first, since a chart of the user's may need cert-manager too. */
export function chartsOf({ addons }: Plan): ChartPlan[] {
  return [...(addons?.rancher?.charts ?? []), ...(addons?.charts ?? [])];
}
