import { formatTable } from "../../engine/report/format.js";
import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(
    program,
    "logins",
    "print the address of OKD's console or of Rancher, and its users with their passwords",
  ).perform(async (options: CommonOptions, run: Run) => {
    const { consoleLogins } = await import("../../stacks/logins.js");
    const { runningLab } = await import("../../stacks/running-lab.js");
    const { kind, console, logins } = await consoleLogins(await runningLab(options.file, run));
    const rows = logins.map(({ user, password, admin }) => [user, password, admin ? "administrator" : ""]);
    const text = console
      ? `${console}\n\n${formatTable(rows)}`
      : `A cluster of ${kind} has no console. \`labwright kubeconfig\` prints its key.`;
    return { json: { console, logins }, text };
  });
}
