import { createHash } from "node:crypto";
import { cloneDeepWith } from "es-toolkit";
import type { Settings } from "../../contracts/description.js";
import { hostnameOf, nodesIn, type Plan } from "../../contracts/plan.js";
import { proxyUrl } from "../../workstation/proxy.js";
import { isSecret, reveal } from "../../workstation/secrets.js";
import { HOST_PREFIX } from "../openshift/ranges.js";
import { PROVIDERS } from "./check-settings.js";
import { etcdImage, imagePattern, loggingProxies } from "./images.js";
import { optionsOf, sourcesOf } from "./options.js";
import { NODE_PORTS } from "./ports.js";

/** Text that Ansible must not take for a template. */
export class Verbatim {
  constructor(readonly text: string) {}
}

// All are on by default, pull from further registries, and teach nothing that a lab needs.
const EXTRAS = [
  ...["openshift_hosted_manage_registry_console", "openshift_enable_service_catalog", "ansible_service_broker_install"],
  ...["template_service_broker_install", "openshift_cluster_monitoring_operator_install", "osm_use_cockpit"],
];
const HTPASSWD = { name: "htpasswd", kind: "HTPasswdPasswordIdentityProvider", login: true, challenge: true };

/** What every playbook needs, the uninstall included. None is secret. */
export const ESSENTIALS = { openshift_deployment_type: "origin", os_firewall_use_firewalld: true };

/** The variables of the group OSEv3. The user's come last, and may be templates. */
export function variablesOf(plan: Plan): Settings {
  const { cluster, network } = plan;
  const [master] = nodesIn(plan, "controlplane");
  const { [PROVIDERS]: providers = [], ...own } = cloneDeepWith(cluster.settings, (value) =>
    isSecret(value) ? new Verbatim(reveal(value)) : undefined,
  );
  return {
    ...ESSENTIALS,
    openshift_release: "3.11",
    openshift_image_tag: cluster.release,
    openshift_master_default_subdomain: cluster.openshift?.appsDomain,
    openshift_master_cluster_hostname: cluster.openshift?.apiName,
    openshift_master_cluster_public_hostname: optionsOf(plan).apiName ?? master?.address,
    // Without a provider, anyone can log in under any name.
    [PROVIDERS]: [HTPASSWD, ...(providers as unknown[])],
    // The playbooks leave an empty file, and never see a password.
    openshift_master_manage_htpasswd: false,
    osm_cluster_network_cidr: network.pods,
    osm_host_subnet_length: 32 - HOST_PREFIX,
    openshift_portal_net: network.services,
    openshift_node_port_range: `${NODE_PORTS.port}-${NODE_PORTS.lastPort}`,
    docker_version: plan.docker,
    // They would edit the line of yum.conf that holds Docker.
    openshift_enable_excluders: false,
    // Its address is dead, and no variable moves it.
    openshift_enable_origin_repo: false,
    openshift_epel_rpm_url: new Verbatim(sourcesOf(plan).epelRelease),
    ...Object.fromEntries(EXTRAS.map((name) => [name, false])),
    ...minimumVariables(plan),
    ...registryVariables(plan),
    ...proxyVariables(plan),
    ...own,
  };
}

/** With what works round the playbooks' own faults. That changes no installed cluster, so the digest leaves it out. */
export function playbookVariablesOf(plan: Plan): Settings {
  const variables = variablesOf(plan);
  // We run the checks' own playbook. A whole install leaves this one out, as unreliable.
  const skipped = [variables.openshift_disable_check ?? [], "package_update"].flat() as string[];
  return { ...variables, ...loggingProxies(plan), openshift_disable_check: skipped.join() };
}

/** Stays the same when nodes come and go. */
export function digestOf(plan: Plan): string {
  const ofNodes = plan.nodes.flatMap((node) => [node.name, hostnameOf(plan, node), node.address, node.internalAddress]);
  const proxy = plan.proxy && { ...plan.proxy, noProxy: plan.proxy.noProxy.filter((host) => !ofNodes.includes(host)) };
  const all = [variablesOf({ ...plan, proxy }), sourcesOf(plan).playbooksDigest];
  return createHash("sha256").update(JSON.stringify(all)).digest("hex");
}

/** The playbooks' checks stay on, with lower thresholds. */
function minimumVariables(plan: Plan): Settings {
  const { memory, disk } = optionsOf(plan).minimum ?? {};
  const least = (key: "memoryMiB" | "diskGiB"): number =>
    Math.min(...plan.nodes.flatMap(({ smallest }) => smallest?.[key] ?? []));
  return {
    ...(memory && { openshift_check_min_host_memory_gb: least("memoryMiB") / 1024 }),
    // It counts what is free, and the system has taken its share.
    ...(disk && { openshift_check_min_host_disk_gb: Math.max(least("diskGiB") - 10, 1) }),
  };
}

function registryVariables(plan: Plan): Settings {
  if (!plan.registry) return {};
  const { user, password } = plan.registry;
  const login = user &&
    password && { oreg_auth_user: new Verbatim(user), oreg_auth_password: new Verbatim(reveal(password)) };
  return { oreg_url: imagePattern(plan), osm_etcd_image: etcdImage(plan), ...login };
}

function proxyVariables({ proxy }: Plan): Settings {
  if (!proxy) return {};
  // The playbooks put it between single quotes, in a file that a shell reads.
  const url = proxyUrl(proxy).replaceAll("'", "%27");
  const masked = new Verbatim(proxy.password ? reveal({ value: url }) : url);
  return { openshift_http_proxy: masked, openshift_https_proxy: masked, openshift_no_proxy: proxy.noProxy.join() };
}
