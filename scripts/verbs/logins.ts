import type { Command } from "commander";
import { formatTable } from "../../engine/report/format.js";
import { defineVerb, perform, type CommonOptions } from "../verb.js";

export function register(program: Command): void {
  defineVerb(program, "logins", "print the console's address, and its users with their passwords").action(
    (options: CommonOptions) =>
      perform(options, async (run) => {
        const { requireCluster, runningLab } = await import("../../stacks/running-lab.js");
        const { loadDistro } = await import("../../engine/catalogue.js");
        const { plan, identity } = requireCluster(await runningLab(options.file, run));
        const logins = (await loadDistro(plan.cluster.kind)).logins?.(plan, identity) ?? [];
        const { console } = plan.cluster.openshift ?? {};
        const rows = logins.map(({ user, password, admin }) => [user, password, admin ? "administrator" : ""]);
        const text = console
          ? `${console}\n\n${formatTable(rows)}`
          : `A cluster of ${plan.cluster.kind} has no console. \`labwright kubeconfig\` prints its key.`;
        return { json: { console, logins }, text };
      }),
  );
}
