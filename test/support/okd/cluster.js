// The installed cluster, as its admin sees it. A step of the install throws if it comes too early, and can be repeated.
import { ADMIN_KUBECONFIG, PIECES, serviceAddress } from "./layout.js";
import { DEFINITIONS, healthyObjects, installingObjects, secondsAgo } from "./objects.js";
import { BOOTSTRAPPER, bootstrapper, dns, NAMESPACES, routers, versionOperator } from "./workloads.js";

const ROLES = ["control-plane", "master", "worker"].map((role) => `node-role.kubernetes.io/${role}=`);
const UNREACHABLE = /connection refused|was refused|Unable to connect/;
const MAKE_ROUTER = `source ${PIECES}/settings.sh
$pieces/make-ca $PKI/ingress-ca ingress-operator
$pieces/issue $PKI/ingress-ca $PKI/ingress "/CN=*.$APPS_DOMAIN" "*.$APPS_DOMAIN"
$pieces/router $PKI/ingress`;
// As on OKD, the bundle starts with the wildcard certificate itself.
const INGRESS_BUNDLE = `source ${PIECES}/settings.sh; cat $PKI/ingress.crt $PKI/ingress-ca.crt`;

const listOf = (items) => JSON.stringify({ apiVersion: "v1", kind: "List", items });

export const isReady = ({ status }) => status.conditions?.some((one) => one.type === "Ready" && one.status === "True");

export class Cluster {
  #install;
  #startedTime = secondsAgo(0);

  constructor(install) {
    this.#install = install;
  }

  get nodes() {
    return this.#install.machines.filter(({ host }) => host.address);
  }

  /** What objects.js needs. */
  get facts() {
    const { id, version, releaseImage, domain } = this.#install.iso;
    const nodes = this.nodes.map(({ host }) => host.name);
    return { id, version, releaseImage, domain, nodes, startedTime: this.#startedTime };
  }

  /** Asks the first node whose API server answers. Returns the output, and throws if kubectl fails. */
  async kubectl(args, { input } = {}) {
    let failure = "No node is installed and running.";
    for (const node of this.#running) {
      const { exitCode, stdout, stderr } = await node.exec(["kubectl", `--kubeconfig=${ADMIN_KUBECONFIG}`, ...args], {
        input,
      });
      if (exitCode === 0) return stdout;
      failure = stderr;
      if (!UNREACHABLE.test(stderr)) break;
    }
    throw new Error(`kubectl ${args.join(" ")}: ${failure}`);
  }

  async get(...args) {
    return JSON.parse(await this.kubectl(["get", "--output=json", ...args]));
  }

  apply(objects) {
    return this.kubectl(["apply", "--server-side", "--validate=false", "--filename=-"], { input: listOf(objects) });
  }

  writeStatus(objects) {
    return this.kubectl(["replace", "--subresource=status", "--validate=false", "--filename=-"], {
      input: listOf(objects),
    });
  }

  async admit(nodes) {
    await this.kubectl(["get", "--raw=/readyz"]);
    await this.apply([...NAMESPACES, ...DEFINITIONS]);
    await this.kubectl(["apply", "--server-side", "--validate=false", `--filename=${PIECES}/cluster.yaml`]);
    const names = nodes.map(({ host }) => `node/${host.name}`);
    await this.kubectl(["wait", "--for=condition=Ready", "--timeout=10s", ...names]);
    await this.kubectl(["label", "--overwrite", ...names, ...ROLES]);
  }

  async startOperators() {
    const objects = installingObjects(this.facts);
    await this.apply(objects.map(({ status, ...rest }) => rest));
    await this.writeStatus(objects);
    const [node] = this.#running;
    await this.apply([
      ...bootstrapper(),
      ...dns(serviceAddress(node.iso, 10)),
      ...versionOperator(`${node.host.name}_${node.iso.id}`),
      ...routers(await node.run(MAKE_ROUTER), await node.run(INGRESS_BUNDLE)),
    ]);
  }

  async settle() {
    const { items } = await this.get("pods", "--all-namespaces");
    const pods = items.filter(({ metadata }) => metadata.namespace.startsWith("openshift-"));
    // Each node has four static pods and DNS. Two routers and the version operator come on top.
    const missing = this.nodes.length * 5 + 3 - pods.filter(isReady).length;
    const unready = pods.filter((pod) => !isReady(pod)).map(({ metadata }) => metadata.name);
    if (missing > 0) throw new Error(`${missing} pods are missing or not ready: ${unready.join(", ")}`);

    const [node] = this.#running;
    await node.run('curl --fail --silent --max-time 2 "http://$1:1936/healthz"', [node.iso.vips.ingress]);
    const { namespace, name } = BOOTSTRAPPER;
    const input = await this.kubectl(["create", "token", name, `--namespace=${namespace}`, "--duration=8760h"]);
    for (const each of this.nodes) await each.run("/usr/lib/coreos-stand-in/write-bootstrap-kubeconfig", [], { input });
  }

  reportHealthy() {
    return this.writeStatus(healthyObjects(this.facts));
  }

  get #running() {
    return this.nodes.filter(({ running, installed }) => running && installed);
  }
}
