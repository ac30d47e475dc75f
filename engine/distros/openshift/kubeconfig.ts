import { urlsOf } from "../../contracts/urls.js";
import { readKubeconfig, renderKubeconfig } from "../../kubernetes/kubeconfig.js";
import type { Fleet } from "../../lab/lab.js";

/** OKD's own kubeconfig, pointed at where the workstation reaches the API. */
export function openShiftKubeconfig(original: string, { plan, endpoints }: Pick<Fleet, "plan" | "endpoints">): string {
  const server = String(urlsOf(plan, endpoints).api);
  const apiName = plan.cluster.openshift?.apiName;
  const servername = new URL(server).hostname === apiName ? undefined : apiName;
  return renderKubeconfig(plan.name, { server, servername, credentials: readKubeconfig(original).credentials });
}
