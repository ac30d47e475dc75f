import { rancherPassword } from "../engine/addons/rancher/password.js";
import { loadDistro } from "../engine/catalogue.js";
import { RANCHER_ADMIN } from "../engine/contracts/addons.js";
import { namesOf } from "../engine/contracts/plan.js";
import { rancherUrl } from "../engine/contracts/urls.js";
import type { ConsoleLogin } from "../engine/distros/distro.js";
import { type Lab, requireCluster } from "../engine/lab/lab.js";

/** `console` is the cluster's or Rancher's, and absent where the lab has neither. */
export async function consoleLogins(lab: Lab): Promise<{ kind: string; console?: string; logins: ConsoleLogin[] }> {
  const { kind } = lab.plan.cluster;
  const rancher = lab.plan.addons?.rancher;
  if (rancher && lab.baseline) {
    const admin = { user: RANCHER_ADMIN, password: rancherPassword(rancher, lab.baseline.seed), admin: true };
    return { kind, console: rancherUrl(lab.plan, lab.endpoints), logins: [admin] };
  }
  const { plan, identity } = requireCluster(lab);
  return {
    kind,
    console: namesOf(plan)?.console,
    logins: (await loadDistro(kind)).logins?.(plan, identity) ?? [],
  };
}
