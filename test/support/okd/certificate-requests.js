import { until } from "./until.js";

const CLIENT = "kubernetes.io/kube-apiserver-client-kubelet";
const NEW_REQUEST = `openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout /dev/null \\
  -subj "/O=system:nodes/CN=$1"`;

/**
 * Takes a kubelet's certificates away, as a long power-off does. Returns once its first request is Pending, with a
 * function that approves whatever is Pending for that node until it has both certificates again.
 */
export async function expireKubelet(cluster, node) {
  const commonName = `system:node:${node.host.name}`;
  const earlier = new Set((await cluster.get("csr")).items.map(({ metadata }) => metadata.name));
  async function pending() {
    const { items } = await cluster.get("csr");
    return items
      .filter(({ metadata, status }) => !earlier.has(metadata.name) && !status.conditions)
      .filter(({ spec }) => subjectHolds(spec.request, commonName))
      .map(({ metadata }) => metadata.name);
  }

  await node.run("systemctl stop kubelet; rm -f /var/lib/kubelet/{kubeconfig,pki/*}; systemctl start kubelet");
  await until(`a request from ${node.host.name}`, async () => (await pending()).length > 0);

  return async function undo() {
    await until(`the certificates of ${node.host.name}`, async () => {
      for (const name of await pending()) await cluster.kubectl(["certificate", "approve", name]);
      return node.run("ls /var/lib/kubelet/pki/kubelet-{client,server}-current.pem");
    });
  };
}

/** In DER, a short string follows its length. */
function subjectHolds(request, commonName) {
  const der = Buffer.from(atob(request).replace(/-----.*-----/g, ""), "base64");
  return der.includes(String.fromCharCode(commonName.length) + commonName);
}

/** Asks as the node bootstrapper, with its real token. Returns the name of the Pending request. */
export async function requestCertificate(cluster, name) {
  const node = cluster.nodes.find(({ running }) => running);
  const request = btoa(await node.run(NEW_REQUEST, [name.startsWith("system:") ? name : `system:node:${name}`]));
  const input = JSON.stringify({
    apiVersion: "certificates.k8s.io/v1",
    kind: "CertificateSigningRequest",
    metadata: { generateName: "csr-" },
    spec: { request, signerName: CLIENT, usages: ["digital signature", "client auth"] },
  });
  const create = "kubectl --kubeconfig=/etc/kubernetes/kubeconfig create -f - -o jsonpath={.metadata.name}";
  return node.run(create, [], { input });
}
