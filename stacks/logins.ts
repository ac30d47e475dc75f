import { type Deployment, requireCluster } from "../components/state/deployment.js";
import { loadDistro } from "../engine/catalogue.js";
import { RANCHER_ADMIN } from "../engine/contracts/addons.js";
import type { ConsoleLogin } from "../engine/distros/distro.js";
import { rancherUrl } from "../engine/contracts/urls.js";
import { rancherPassword } from "../engine/addons/rancher/password.js";

/** `console` is OKD's or Rancher's, and absent where the lab has neither. */
export async function consoleLogins(
  lab: Deployment,
): Promise<{ kind: string; console?: string; logins: ConsoleLogin[] }> {
  const { kind } = lab.plan.cluster;
  const rancher = lab.plan.addons?.rancher;
  if (rancher && lab.setup) {
    const admin = { user: RANCHER_ADMIN, password: rancherPassword(rancher, lab.setup.seed), admin: true };
    return { kind, console: rancherUrl(lab.plan, lab.site?.endpoints ?? {}), logins: [admin] };
  }
  const { plan, identity } = requireCluster(lab);
  return {
    kind,
    console: plan.cluster.openshift?.console,
    logins: (await loadDistro(kind)).logins?.(plan, identity) ?? [],
  };
}
