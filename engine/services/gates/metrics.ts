import { z } from "zod";
import { count, excerpt } from "../../contracts/phrases.js";
import { clusterNodes, kubeNameOf } from "../../contracts/plan.js";
import type { Gate } from "../../gates/gate.js";
import { fail, failOn, faultsOf, pass } from "../../gates/verdicts.js";
import { secondsSince } from "../../kubernetes/leases.js";
import { attempt, isFailure, type Failure } from "../../kubernetes/observation.js";

// The distros' own metrics-server reads every 15 to 60 s.
const FRESH_SECONDS = 90;

const readingSchema = z.object({ metadata: z.object({ name: z.string() }), timestamp: z.string() });

export const metricsNodes: Gate<{ node: string; ageSeconds?: number }[] | Failure> = {
  id: "metrics.nodes",
  needs: ["api.ready", "nodes.ready"],
  cheap: true,

  async observe({ fleet: { plan }, api }, signal) {
    const listing = await attempt(api.list("/apis/metrics.k8s.io/v1beta1/nodes", readingSchema, signal));
    if (isFailure(listing)) return listing;
    return clusterNodes(plan).map(({ name }) => {
      const reading = listing.items.find(({ metadata }) => metadata.name === kubeNameOf(plan, name));
      return { node: name, ageSeconds: secondsSince(reading?.timestamp, listing.now) };
    });
  },

  judge(readings) {
    const fix = "Read the log of metrics-server in kube-system.";
    if (isFailure(readings)) return fail([], `The metrics API does not answer: ${excerpt(readings.error)}`, fix);
    const faults = faultsOf(readings, ({ ageSeconds }) => {
      if (ageSeconds === undefined) return "there is no reading of its CPU and memory";
      return ageSeconds > FRESH_SECONDS ? `its last reading is ${ageSeconds} s old` : undefined;
    });
    return faults.length > 0 ? failOn(faults, fix) : pass(`${count(readings.length, "node")} with a fresh reading`);
  },
};
