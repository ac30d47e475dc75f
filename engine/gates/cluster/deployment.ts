import { z } from "zod";
import { excerpt } from "../../contracts/phrases.js";
import { kubeNameOf } from "../../contracts/plan.js";
import { attempt, isFailure, type Failure } from "../../kubernetes/observation.js";
import { conditions } from "../../kubernetes/pods.js";
import type { Gate, World } from "../gate.js";
import { podSchema, summarisePod } from "../probe/pod-status.js";
import { isTurnedOff } from "../runner.js";
import { fail, pass, skipped } from "../verdicts.js";
import { deniedByPolicy } from "./objects.js";

const deploymentSchema = z.object({ status: z.object({ conditions, observedGeneration: z.number().optional() }) });
const placedSchema = podSchema.extend({ spec: z.object({ nodeName: z.string().optional() }) });
const eventSchema = z.object({ message: z.string().default("") });

/** How far it has come. */
export interface Rollout {
  stage: "off" | "refused" | "no-pod" | "unscheduled" | "starting" | "running";
  node?: string;
  why?: string | Failure;
}

export const workloadDeployment: Gate<Rollout> = {
  id: "workload.deployment",
  needs: ["api.objects", "nodes.ready"],
  settleSeconds: 30,

  async observe(world, signal) {
    const { fleet, api, namespace } = world;
    if (isTurnedOff("network.probe", fleet.plan.gates.skip)) return { stage: "off" };
    const collection = `/apis/apps/v1/namespaces/${namespace.name}/deployments`;
    const manifest = namespace.deployment(fleet.plan);
    const path = `${collection}/${manifest.metadata.name}`;
    const created = await attempt(namespace.ensure().then(() => api.create(collection, manifest)));
    if (isFailure(created)) return { stage: "refused", why: created };
    const rollout = await rolloutOf(path, world, signal);
    const deleted = rollout.stage === "running" && (await attempt(api.delete(path)));
    return isFailure(deleted) ? { stage: "refused", why: deleted } : rollout;
  },

  judge({ stage, node, why }) {
    const said = excerpt(isFailure(why) ? why.error : (why ?? ""));
    const byPolicy = deniedByPolicy(said);
    if (byPolicy) return byPolicy;
    const named = "Repair or remove what the API's answer names.";
    switch (stage) {
      case "off":
        return skipped("It needs the probe's image, and network.probe is turned off");
      case "running":
        return pass("A new Deployment's pod is scheduled, and runs");
      case "refused":
        return fail([], `A Deployment cannot be created and deleted: ${said}`, named);
      case "no-pod":
        return said
          ? fail([], `A new Deployment gets no pod: ${said}`, named)
          : fail([], "The controllers make no pod for a new Deployment", "Read the controller manager's log.");
      case "unscheduled":
        return said
          ? fail([], `A new pod fits no node: ${said}`, "Uncordon a worker, or remove its taint.")
          : fail([], "No scheduler takes up a new pod", "Read the scheduler's log.");
      case "starting":
        return fail(
          node ? [node] : [],
          `A new pod does not start on ${node}: ${said}`,
          `Read the kubelet's log there.`,
        );
    }
  },
};

async function rolloutOf(path: string, { fleet, api, namespace }: World, signal: AbortSignal): Promise<Rollout> {
  const [pod] = (await api.list(`${namespace.path}/pods`, placedSchema, signal)).items;
  if (!pod) {
    const { status } = await api.get(path, deploymentSchema, signal);
    return { stage: "no-pod", why: status.conditions.find(({ type }) => type === "ReplicaFailure")?.message };
  }
  const { nodeName } = pod.spec;
  if (!nodeName)
    return { stage: "unscheduled", why: pod.status.conditions?.find(({ type }) => type === "PodScheduled")?.message };
  const node = fleet.plan.nodes.find(({ name }) => kubeNameOf(fleet.plan, name) === nodeName)?.name ?? nodeName;
  const state = summarisePod(node, pod);
  if ("address" in state) return { stage: "running", node };
  // Why a volume or a sandbox cannot be made shows only in events.
  const { items } = await api.list(`${namespace.path}/events?fieldSelector=type%3DWarning`, eventSchema, signal);
  return { stage: "starting", node, why: items.at(-1)?.message ?? state.message ?? state.reason };
}
