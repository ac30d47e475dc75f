// Where an installed node keeps things. A certificate is named without its ending, as the pieces expect.
import ipaddr from "ipaddr.js";

export const PIECES = "/usr/lib/small-cluster";
export const RESOURCES = "/etc/kubernetes/static-pod-resources";
export const ETCD_CERTS = `${RESOURCES}/etcd-certs`;
export const ETCD_CA = "configmaps/etcd-all-bundles/server-ca-bundle";
export const ADMIN_KUBECONFIG = `${RESOURCES}/kube-apiserver-certs/secrets/node-kubeconfigs/localhost.kubeconfig`;
/** The revision of every static pod after the install. */
export const REVISION = 5;

export const etcdCertificate = (use, node) => `secrets/etcd-all-certs/etcd-${use}-${node}`;
export const image = (name) => `images.invalid/labwright/${name}`;

/** The API is number 1, and DNS number 10. */
export function serviceAddress({ installConfig }, number) {
  const { octets } = ipaddr.IPv4.networkAddressFromCIDR(installConfig.networking.serviceNetwork[0]);
  return octets.with(3, octets[3] + number).join(".");
}
