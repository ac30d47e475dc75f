import { type Answer, unreadiness } from "../../../gates/cluster/api.js";
import type { Gate } from "../../../gates/gate.js";
import { failOn, faultsOf, pass } from "../../../gates/verdicts.js";
import { apiServers } from "../../../kubernetes/api.js";
import { send } from "../../../kubernetes/http.js";
import { attempt } from "../../../kubernetes/observation.js";

/** From every node, since each reaches the floating address by its own way. */
export const apiVip: Gate<{ vip: string; answers: { node: string; answer: Answer }[] }> = {
  id: "api.vip",
  needs: ["api.ready"],
  cheap: true,

  async observe({ fleet, access }, signal) {
    const vip = String(fleet.plan.cluster.openshift?.vips?.api);
    const answers = apiServers(fleet, access.credentials).map(async ({ node, server, readyPath }) => {
      return { node, answer: await attempt(send({ ...server, address: vip }, { path: readyPath }, signal)) };
    });
    return { vip, answers: await Promise.all(answers) };
  },

  judge({ vip, answers }) {
    const faults = faultsOf(answers, ({ answer }) =>
      unreadiness(answer)?.replace("the API server", `the API at ${vip}`),
    );
    if (faults.length === 0) return pass(`The API is ready at its VIP ${vip}`);
    const verdict = failOn(
      faults,
      `Check that one node holds ${vip} and nothing else does, then read keepalived's log.`,
    );
    return faults.length === answers.length ? { ...verdict, nodes: [] } : verdict;
  },
};
