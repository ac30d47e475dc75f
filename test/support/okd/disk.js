import { ADMIN_KUBECONFIG, ETCD_CA, ETCD_CERTS, etcdCertificate, PIECES, RESOURCES, serviceAddress } from "./layout.js";
import { staticPodFiles } from "./static-pods.js";

const PKI = `${RESOURCES}/signers`;

/** Gives a live host all that it needs to come up as a node at its next boot. */
export async function writeDisk(machine, nodes) {
  const { iso, host } = machine;
  const members = nodes.map((node) => node.host);
  await machine.put({
    // As on OKD, this CA is the machine config server's. It signs nothing that the API serves or accepts.
    "/etc/kubernetes/ca.crt": iso.rootCa,
    "/etc/kubernetes/kubelet-ca.crt": iso.signer.cert,
    ...pair(`${PKI}/ca`, iso.signer),
    ...pair(`${ETCD_CERTS}/${ETCD_CA}`, iso.etcdSigner),
    ...staticPodFiles(host, members),
    "/etc/keepalived/keepalived.conf": keepalivedSettings(iso.vips),
  });
  const settings = Object.entries(pieceSettings(iso, host, members)).map((entry) => entry.join("="));
  await machine.run(`${PIECES}/configure "$@"; /usr/lib/coreos-stand-in/write-disk`, settings);
}

function pair(path, { cert, key }) {
  return { [`${path}.crt`]: cert, [`${path}.key`]: { content: key, mode: 0o600 } };
}

function pieceSettings(iso, host, members) {
  const { clusterNetwork, serviceNetwork } = iso.installConfig.networking;
  return {
    NODE_NAME: host.name,
    NODE_ADDRESS: host.address,
    CLUSTER_DOMAIN: iso.domain,
    APPS_DOMAIN: `apps.${iso.domain}`,
    API_URL: `https://api-int.${iso.domain}:6443`,
    API_VIP: iso.vips.api,
    API_SERVICE: serviceAddress(iso, 1),
    CLUSTER_DNS: serviceAddress(iso, 10),
    POD_RANGE: clusterNetwork[0].cidr,
    NODE_PREFIX_LENGTH: clusterNetwork[0].hostPrefix,
    SERVICE_RANGE: serviceNetwork[0],
    // These two carry the pods' addresses and routes, as OVN's management port does.
    TUNNEL_DEVICE: "ovn-tunnel",
    POD_BRIDGE: "ovn-k8s-mp0",
    TUNNEL_PORT: 6081,
    ROUTER_NAMESPACE: "openshift-ingress",
    PKI,
    ADMIN_KUBECONFIG,
    ETCD_MEMBERS: members.map(({ name, address }) => `${name}=${address}`).join(" "),
    ETCD_CA: `${ETCD_CERTS}/${ETCD_CA}`,
    ETCD_SERVER: `${ETCD_CERTS}/${etcdCertificate("serving", host.name)}`,
    ETCD_PEER: `${ETCD_CERTS}/${etcdCertificate("peer", host.name)}`,
  };
}

/** Each VIP goes to a node whose server answers, and stays on some node if none does. */
function keepalivedSettings(vips) {
  const instance = (name, id, url) => `
vrrp_script check_${name} {
  script "/usr/bin/curl --insecure --fail --silent --output /dev/null ${url}"
  interval 2
  timeout 5
  fall 2
  weight 50
  init_fail
}
vrrp_instance ${name} {
  interface eth0
  virtual_router_id ${id}
  priority 40
  virtual_ipaddress {
    ${vips[name]}/32
  }
  track_script {
    check_${name}
  }
}`;
  return [
    "global_defs {\n  enable_script_security\n  script_user root\n  max_auto_priority -1\n}",
    instance("api", 1, "https://localhost:6443/readyz"),
    instance("ingress", 2, "http://localhost:1936/healthz"),
    "",
  ].join("\n");
}
