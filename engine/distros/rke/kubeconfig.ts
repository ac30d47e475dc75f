import { stringify } from "yaml";
import { urlsOf } from "../../contracts/urls.js";
import type { Fleet } from "../../contracts/distro.js";
import type { RkeState } from "./state.js";

/** rke's own names a node's address, which the workstation may be unable to dial, and calls every user the same. */
export function kubeconfigOf(state: RkeState, { plan, endpoints }: Pick<Fleet, "plan" | "endpoints">): string {
  const { "kube-ca": ca, "kube-admin": admin } = state.desiredState.certificatesBundle;
  const base64 = (pem: string): string => Buffer.from(pem).toString("base64");
  const { name } = plan;
  const cluster = { server: urlsOf(plan, endpoints).api, "certificate-authority-data": base64(ca.certificatePEM) };
  const user = { "client-certificate-data": base64(admin.certificatePEM), "client-key-data": base64(admin.keyPEM) };
  return stringify(
    {
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name, cluster }],
      users: [{ name: `${name}-admin`, user }],
      contexts: [{ name, context: { cluster: name, user: `${name}-admin` } }],
      "current-context": name,
    },
    { version: "1.1", lineWidth: 0 },
  );
}
