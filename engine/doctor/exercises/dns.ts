import { z } from "zod";
import { restartPods } from "../../kubernetes/restart-pods.js";
import type { Exercise, Stage } from "./exercise.js";

const SERVICE = "/api/v1/namespaces/kube-system/services/kube-dns";
const SETTINGS = "/api/v1/namespaces/kube-system/configmaps/coredns";
const DEPLOYMENTS = "/apis/apps/v1/namespaces/kube-system/deployments";
const DNS_PODS = "k8s-app=kube-dns";

const common = { area: "dns", on: "worker", wholeCluster: true } as const;
const deploymentSchema = z.object({
  metadata: z.object({ name: z.string() }),
  spec: z.object({ replicas: z.number() }),
});

const scaledDown: Exercise<Record<string, number>> = {
  ...common,
  id: "dns-scaled-down",
  does: "Scales the DNS pods and their autoscaler to zero",
  cause: "dns.no-pods",
  async remember({ api, signal }) {
    const { items } = await api.list(DEPLOYMENTS, deploymentSchema, signal);
    const ofDns = items.filter(({ metadata }) => /^(coredns|kube-dns)/.test(metadata.name));
    return Object.fromEntries(ofDns.map(({ metadata, spec }) => [metadata.name, spec.replicas]));
  },
  async inject(stage, replicas) {
    // The autoscaler first, and gone, or it would bring the pods back.
    for (const name of Object.keys(replicas).sort().reverse()) {
      await stage.api.patch(`${DEPLOYMENTS}/${name}`, { spec: { replicas: 0 } });
      await restartPods(stage, name.endsWith("autoscaler") ? `k8s-app=${name}` : DNS_PODS);
    }
  },
  undo: ({ api }, before) =>
    Promise.all(
      Object.entries(before).map(([name, replicas]) => api.patch(`${DEPLOYMENTS}/${name}`, { spec: { replicas } })),
    ),
};

const select =
  (app: string) =>
  ({ api }: Stage): Promise<void> =>
    api.patch(SERVICE, { spec: { selector: { "k8s-app": app } } });

const wrongSelector: Exercise = {
  ...common,
  id: "dns-wrong-selector",
  does: "Misspells the selector of the DNS Service",
  cause: "dns.selector",
  inject: select("core-dns"),
  undo: select("kube-dns"),
};

const wrongDomain: Exercise<string> = {
  ...common,
  id: "dns-wrong-domain",
  does: "Has CoreDNS serve another domain",
  cause: "dns.corefile",
  remember: async ({ api }) =>
    (await api.get(SETTINGS, z.object({ data: z.object({ Corefile: z.string() }) }))).data.Corefile,
  inject: (stage, corefile) => serve(stage, corefile.replace(/^(\s*kubernetes) \S+/m, "$1 cluster.invalid")),
  undo: serve,
};

async function serve(stage: Stage, Corefile: string): Promise<void> {
  await stage.api.patch(SETTINGS, { data: { Corefile } });
  await restartPods(stage, DNS_PODS);
}

export const dnsExercises: Exercise[] = [scaledDown, wrongSelector, wrongDomain];
