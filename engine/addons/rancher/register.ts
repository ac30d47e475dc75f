// Imports the cluster into a Rancher, by the calls that Rancher's own Terraform provider makes.
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { kubernetesOf } from "../../catalogue.js";
import type { RancherAccess, Registration } from "../../contracts/addons.js";
import type { CheckResult } from "../../contracts/check.js";
import { messageOf, outage, refusal } from "../../contracts/error.js";
import { progress, runTask, warn, type Context } from "../../contracts/events.js";
import { minorOf } from "../../contracts/plan.js";
import { stretch } from "../../host/pace.js";
import { openApi } from "../../kubernetes/api.js";
import { withTools } from "../../kubernetes/tools.js";
import { pastWebhook } from "../../kubernetes/webhook.js";
import { withFleet } from "../../lab/fleet.js";
import type { Fleet, Lab } from "../../lab/lab.js";
import { reveal } from "../../workstation/secrets.js";
import { applyText } from "../manifests.js";
import { proveAddons } from "../prove.js";
import { clusterSchema, stateOf, withRemoteRancher, type RancherSession } from "./client.js";

/** Its value is the UID of kube-system, which tells this cluster from an earlier one of the same name. */
const MARK = "labwright.io/cluster";
const TOKEN_SECONDS = 60;
const WEBHOOK_SECONDS = 600;

const collectionOf = <T>(item: z.ZodType<T>): z.ZodType<{ data: T[] }> => z.object({ data: z.array(item) });
const tokenSchema = z.object({ manifestUrl: z.string().nullish(), token: z.string().nullish() });

type ClusterLab = Lab & { kubeconfig: string };

/** Safe to kill and to repeat: the cluster is found again by its mark. */
export async function register(
  lab: ClusterLab,
  name: string,
  access: RancherAccess,
  context: Context,
): Promise<{ registration: Registration; results: CheckResult[] }> {
  const clusterId = await runTask(
    context,
    { phase: "addons", title: `Register the cluster with ${access.url}` },
    (context) =>
      withFleet(lab, async (fleet) => {
        const mark = await markOf(fleet, lab.kubeconfig, context);
        return withRemoteRancher(fleet, access, context.signal, async (rancher) => {
          await requireFit(rancher, lab, access);
          const cluster = await pastWebhook(() => ensureCluster(rancher, name, mark, access), context, {
            seconds: WEBHOOK_SECONDS,
          });
          const { id } = cluster;
          if (stateOf(cluster) === "active") return id;
          const text = await agentManifest(rancher, id, context);
          await withTools(fleet, lab.kubeconfig, ({ kubectl }) =>
            applyText(kubectl, { name: "Rancher's agent", text }, context),
          );
          return id;
        });
      }),
  );
  const registration = { access, clusterId };
  return { registration, results: await proveAddons(lab, { access: { registration } }, context) };
}

/** Rancher takes its agent away by itself. A Rancher that is gone, or out of reach, is no reason to keep a lab. */
export function unregister(lab: Lab, { access, clusterId }: Registration, context: Context): Promise<void> {
  return runTask(context, { phase: "destroy", title: `Remove the cluster from ${access.url}` }, async ({ signal }) => {
    try {
      await withFleet(lab, (fleet) =>
        withRemoteRancher(fleet, access, signal, (rancher) => rancher.delete(`/v3/clusters/${clusterId}`)),
      );
    } catch (error) {
      signal.throwIfAborted();
      warn(context, `${access.url} may still list the cluster ${clusterId}: ${messageOf(error)}`);
    }
  });
}

async function markOf(fleet: Fleet, kubeconfig: string, { signal }: Context): Promise<string> {
  const api = openApi(fleet, kubeconfig);
  const schema = z.object({ metadata: z.object({ uid: z.string() }) });
  return (await api.get("/api/v1/namespaces/kube-system", schema, signal).finally(() => api.close())).metadata.uid;
}

async function requireFit(rancher: RancherSession, { plan }: Lab, { url }: RancherAccess): Promise<void> {
  const lastLine = kubernetesOf(plan.cluster.kind)?.rancher?.lastLine;
  if (!lastLine) return;
  const { value } = await rancher.get("/v3/settings/server-version", z.object({ value: z.string() }));
  if (!/^v?2\.\d+/.test(value) || minorOf(value) <= lastLine) return;
  const message = `${url} is Rancher ${value}, which no longer manages a cluster of ${plan.cluster.kind}.`;
  throw refusal("register.unfit", message, `Use a lab with \`cluster: rke2\`, or Rancher 2.${lastLine}.`, url);
}

async function ensureCluster(
  rancher: RancherSession,
  name: string,
  mark: string,
  { url }: RancherAccess,
): Promise<z.output<typeof clusterSchema>> {
  const { data } = await rancher.get(`/v3/clusters?name=${name}`, collectionOf(clusterSchema));
  const present = data.find((cluster) => cluster.name === name);
  if (!present) return rancher.post("/v3/clusters", { type: "cluster", name, labels: { [MARK]: mark } }, clusterSchema);
  if (present.labels?.[MARK] === mark && present.state !== "removing") return present;
  throw refusal(
    "register.name-taken",
    `${url} ${present.state === "removing" ? "is still removing a" : "has another"} cluster called ${name}.`,
    "Set `register.name`, or run `labwright up` again once that cluster is deleted there.",
    url,
  );
}

/** Rancher fills a new token in a moment later, and takes none before it has made the cluster's namespace. */
async function agentManifest(rancher: RancherSession, clusterId: string, context: Context): Promise<string> {
  const path = "/v3/clusterregistrationtokens";
  let problem = "its token stays empty";
  for (const until = performance.now() + TOKEN_SECONDS * 1000 * stretch(); performance.now() < until;) {
    const { data } = await rancher.get(`${path}?clusterId=${clusterId}`, collectionOf(tokenSchema));
    const { manifestUrl, token } = data.find((found) => found.manifestUrl && found.token) ?? {};
    if (manifestUrl && token) {
      for (const value of [token, Buffer.from(token).toString("base64")]) reveal({ value });
      return rancher.text(new URL(manifestUrl).pathname);
    }
    if (data.length === 0) {
      await rancher
        .post(path, { type: "clusterRegistrationToken", clusterId }, tokenSchema)
        .catch((error: unknown) => (problem = messageOf(error)));
    }
    progress(context, "waiting for a registration token");
    await sleep(500, undefined, { signal: context.signal });
  }
  const message = `Rancher gives no manifest for the cluster ${clusterId}: ${problem}`;
  throw outage("rancher.refused", message, "Check that Rancher's setting server-url is set.");
}
