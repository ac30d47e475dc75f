import { toMerged } from "es-toolkit";
import type { Settings } from "../../contracts/description.js";
import type { NodePlan, Plan } from "../../contracts/plan.js";
import { HOST_PREFIX } from "../openshift/ranges.js";
import { readRegistryCa } from "../../workstation/certificates.js";
import { proxyUrl } from "../../workstation/proxy.js";
import { revealAll } from "../../workstation/secrets.js";
import { toGoYaml } from "../../workstation/yaml.js";
import { pullSecretOf } from "./pull-secret.js";

// Only a name within these files: the ISO finds the NIC by its MAC.
const NIC = "ens192";
/** Where the release image is, and the images that it names. */
export const REPOSITORIES = ["okd/scos-release", "okd/scos-content"];

/** By file name. They hold secrets. */
export function renderConfigFiles(plan: Plan, publicKey: string): Record<string, string> {
  const own = revealAll(plan.cluster.settings) as Record<string, Settings | undefined>;
  const { sshKey, ...ownInstall } = own.installConfig ?? {};
  const keys = [publicKey, ...(typeof sshKey === "string" ? [sshKey] : [])].join("\n");
  const platform = Object.keys(ownInstall.platform ?? {})[0] ?? "baremetal";
  return {
    "install-config.yaml": toGoYaml(toMerged({ ...installConfig(plan, platform), sshKey: keys }, ownInstall)),
    "agent-config.yaml": toGoYaml(toMerged(agentConfig(plan), own.agentConfig ?? {})),
  };
}

/** With `baremetal` the cluster runs its own load balancers, and holds no vCenter login that a student could read. */
function installConfig(plan: Plan, platform: string): Settings {
  const { name, nodes, network, cluster, proxy, registry } = plan;
  const vips = cluster.openshift?.vips;
  return {
    apiVersion: "v1",
    baseDomain: network.domain,
    metadata: { name },
    controlPlane: { name: "master", architecture: "amd64", replicas: nodes.length },
    // With no workers, the masters run the workloads.
    compute: [{ name: "worker", architecture: "amd64", replicas: 0 }],
    networking: {
      networkType: "OVNKubernetes",
      machineNetwork: [{ cidr: network.subnet }],
      clusterNetwork: [{ cidr: network.pods, hostPrefix: HOST_PREFIX }],
      serviceNetwork: [network.services],
    },
    platform: { [platform]: { apiVIPs: [vips?.api], ingressVIPs: [vips?.ingress] } },
    pullSecret: pullSecretOf(plan),
    ...(proxy && { proxy: { httpProxy: proxyUrl(proxy), httpsProxy: proxyUrl(proxy), noProxy: proxy.noProxy.join() } }),
    ...(registry && {
      imageDigestSources: REPOSITORIES.map((path) => ({
        source: `quay.io/${path}`,
        mirrors: [`${registry.url}/${path}`],
      })),
    }),
    ...(registry?.caFile && { additionalTrustBundle: readRegistryCa(registry.caFile) }),
  };
}

function agentConfig(plan: Plan): Settings {
  const { name, nodes, network } = plan;
  return {
    apiVersion: "v1beta1",
    kind: "AgentConfig",
    metadata: { name },
    rendezvousIP: nodes[0]?.address,
    ...(network.ntp.length > 0 && { additionalNTPSources: network.ntp }),
    hosts: nodes.map((node) => ({
      hostname: node.name,
      role: "master",
      interfaces: [{ name: NIC, macAddress: node.mac }],
      rootDeviceHints: { deviceName: "/dev/sda" },
      ...(!network.dhcp && { networkConfig: staticNetwork(plan, node) }),
    })),
  };
}

/** In NMState's words. */
function staticNetwork({ network }: Plan, { address, mac }: NodePlan): Settings {
  const ipv4 = {
    enabled: true,
    dhcp: false,
    address: [{ ip: address, "prefix-length": Number(network.subnet?.split("/")[1]) }],
  };
  const route = {
    destination: "0.0.0.0/0",
    "next-hop-address": network.gateway,
    "next-hop-interface": NIC,
    "table-id": 254,
  };
  return {
    interfaces: [{ name: NIC, type: "ethernet", state: "up", "mac-address": mac, ipv4, ipv6: { enabled: false } }],
    "dns-resolver": { config: { server: network.dns } },
    routes: { config: [route] },
  };
}
