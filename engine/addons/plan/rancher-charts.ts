import { toMerged } from "es-toolkit/object";
import type { ChartPlan, RancherPlan } from "../../contracts/addons.js";
import type { Settings } from "../../contracts/description.js";
import { minorOf, nodesIn, type Plan } from "../../contracts/plan.js";
import type { Draft } from "../../spec/draft.js";
import { valueAt } from "../../spec/paths.js";
import { toSeconds } from "../../spec/units.js";
import { certManagerFor } from "./rancher-versions.js";

const CHART_SECONDS = 600;
export const RANCHER_RELEASE = { name: "rancher", namespace: "cattle-system" };

const RANCHER_CHARTS = "https://releases.rancher.com/server-charts/latest";
const JETSTACK_CHARTS = "https://charts.jetstack.io";
/** By the section of the values that names each. */
const CERT_MANAGER_IMAGES = {
  "": "controller",
  webhook: "webhook",
  cainjector: "cainjector",
  startupapicheck: "startupapicheck",
};
const FIRST_LINE_WITH_IMAGE_REGISTRY = 12;

type Spec = NonNullable<Draft["rancher"]>;

export function chartTimeout(given: Spec["timeout"]): Pick<ChartPlan, "timeoutSeconds" | "hardTimeout"> {
  return given === undefined
    ? { timeoutSeconds: CHART_SECONDS }
    : { timeoutSeconds: toSeconds(given), hardTimeout: true };
}

export function rancherCharts(plan: Plan, spec: Spec, rancher: Pick<RancherPlan, "version" | "hostname">): ChartPlan[] {
  const timeout = chartTimeout(spec.timeout);
  const {
    version = certManagerFor(String(plan.cluster.version)),
    repository = JETSTACK_CHARTS,
    values = {},
  } = spec.certManager ?? {};
  const certManager: ChartPlan = {
    name: "cert-manager",
    namespace: "cert-manager",
    source: { repository, chart: "cert-manager", version: version.replace(/^v?/, "v") },
    // The key for the CRDs has changed with 1.15.
    values: toMerged(
      { ...(minorOf(version) < 15 ? { installCRDs: true } : { crds: { enabled: true } }), ...mirroredImages(plan) },
      values,
    ),
    ...timeout,
  };
  const own = spec.values ?? {};
  const server: ChartPlan = {
    ...RANCHER_RELEASE,
    source: { repository: spec.repository ?? RANCHER_CHARTS, chart: "rancher", version: rancher.version },
    values: {
      ...toMerged(serverValues(plan, rancher), own),
      // Otherwise it is set at the first login in a browser, and until then no cluster can register.
      extraEnv: [{ name: "CATTLE_SERVER_URL", value: `https://${rancher.hostname}` }, own.extraEnv ?? []].flat(),
    },
    ...timeout,
  };
  const bringsCertificate = valueAt(own, ["ingress", "tls", "source"]) === "secret" || own.tls === "external";
  return bringsCertificate ? [server] : [certManager, server];
}

function serverValues(plan: Plan, { version, hostname }: Pick<RancherPlan, "version" | "hostname">): Settings {
  const { registry } = plan;
  return {
    hostname,
    replicas: Math.min(3, nodesIn(plan, "worker").length),
    ...(registry && { systemDefaultRegistry: registry.url, useBundledSystemChart: true }),
    ...(registry &&
      minorOf(version) < FIRST_LINE_WITH_IMAGE_REGISTRY && { rancherImage: `${registry.url}/rancher/rancher` }),
  };
}

function mirroredImages({ registry }: Plan): Settings {
  if (!registry) return {};
  return Object.entries(CERT_MANAGER_IMAGES).reduce((values, [section, name]) => {
    const own = { image: { repository: `${registry.url}/jetstack/cert-manager-${name}` } };
    return { ...values, ...(section ? { [section]: own } : own) };
  }, {});
}

export function rancherImage({ registry }: Plan, { version }: RancherPlan): string {
  return `${registry ? `${registry.url}/` : ""}rancher/rancher:v${version}`;
}

/** What the charts start. Rancher then pulls more, which its release lists in rancher-images.txt. */
export function rancherImages(plan: Plan): string[] {
  const rancher = plan.addons?.rancher;
  if (!rancher) return [];
  const { source } = rancher.charts.find(({ name }) => name === "cert-manager") ?? {};
  const image = (name: string, version: string): string =>
    `${plan.registry?.url ?? "quay.io"}/jetstack/cert-manager-${name}:${version}`;
  const certManager =
    source && "version" in source ? Object.values(CERT_MANAGER_IMAGES).map((name) => image(name, source.version)) : [];
  return [...certManager, rancherImage(plan, rancher)];
}
