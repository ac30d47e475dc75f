import { urlsOf } from "../../contracts/urls.js";
import { renderKubeconfig } from "../../kubernetes/kubeconfig.js";
import type { Fleet } from "../../lab/lab.js";
import type { RkeState } from "./state.js";

/** rke's own names a node's address, which the workstation may be unable to dial, and calls every user the same. */
export function kubeconfigOf(state: RkeState, { plan, endpoints }: Pick<Fleet, "plan" | "endpoints">): string {
  const { "kube-ca": ca, "kube-admin": admin } = state.desiredState.certificatesBundle;
  const credentials = { ca: ca.certificatePEM, cert: admin.certificatePEM, key: admin.keyPEM };
  return renderKubeconfig(plan.name, { server: String(urlsOf(plan, endpoints).api), credentials });
}
