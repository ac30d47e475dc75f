// A running lab, with connections that stay open, for whoever damages it many times.
import { withApi } from "../../../dist/engine/kubernetes/api.js";
import { runningLab } from "../../../dist/stacks/running-lab.js";
import { testContext } from "../context.js";

const ANYTHING = { parse: (value) => value };

export async function withLiveLab(user, work) {
  process.env.LABWRIGHT_HOME = user.home;
  const lab = await runningLab(user.file, testContext());
  return withApi(lab, async (api, fleet) => {
    async function sh(node, script, args = [], input = undefined) {
      const result = await fleet.hosts
        .get(node)
        .run(["bash", "-ec", script, "bash", ...args], { input, timeoutSeconds: 120 });
      if (result.exitCode !== 0) throw new Error(`${node}: ${script}: ${result.stderr}`);
      return result.stdout.trim();
    }
    const lines = async (...args) => (await sh(...args)).split("\n").filter(Boolean);
    const get = (path) => api.get(path, ANYTHING);
    const nodes = lab.plan.nodes.map(({ name }) => name);
    return work({ plan: lab.plan, nodes, api, get, sh, lines });
  });
}
