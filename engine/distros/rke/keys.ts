// The keys of rke 1.8.14's cluster file, from its types/rke_types.go.

/**
 * `flag` and `number` mean the same when they are false or 0 as when they are absent, and a `switch` does not. A `map`
 * has text under any keys. `any` is a type of Kubernetes or of a cloud, whose keys are not known here.
 */
export type Scalar = "text" | "flag" | "switch" | "number";
export type Shape = Scalar | "map" | "any" | [Shape] | Section;
export interface Section {
  [key: string]: Shape;
}

/** Each word is a key, with its shape after a colon unless that is text. `texts` is a list of text. */
function section(words: string, nested: Section = {}): Section {
  const entries = words.split(/\s+/).map((word): [string, Shape] => {
    const [key = "", shape = "text"] = word.split(":");
    return [key, shape === "texts" ? ["text"] : (shape as Shape)];
  });
  return { ...Object.fromEntries(entries.filter(([key]) => key)), ...nested };
}

const LOGIN = "address port user ssh_agent_auth:flag ssh_key ssh_key_path ssh_cert ssh_cert_path";
const ADDON = "options:map node_selector:map update_strategy:any tolerations:any";
const SERVICE = `image extra_args:map extra_args_array:any extra_binds:texts extra_env:texts win_extra_args:map
  win_extra_args_array:any win_extra_binds:texts win_extra_env:texts`;

export const NODE = section(
  `${LOGIN} nodeName internal_address role:texts hostname_override docker_socket labels:map`,
  {
    taints: [section("key value effect timeAdded")],
  },
);

export const SERVICES = {
  etcd: section(
    `${SERVICE} external_urls:texts ca_cert cert key path uid:number gid:number snapshot:switch retention creation`,
    {
      backup_config: section(
        "enabled:switch interval_hours:number retention:number safe_timestamp:flag timeout:number",
        { s3backupconfig: section("access_key secret_key bucket_name region endpoint custom_ca folder") },
      ),
    },
  ),
  // Until 1.5, rke also had pod_security_policy.
  "kube-api": section(
    `${SERVICE} service_cluster_ip_range service_node_port_range pod_security_configuration pod_security_policy:flag
    always_pull_images:flag admission_configuration:any`,
    {
      secrets_encryption_config: section("enabled:flag custom_config:any"),
      event_rate_limit: section("enabled:flag configuration:any"),
      // It is on while the whole section is absent.
      audit_log: section("enabled:switch", {
        configuration: section("max_age:number max_backup:number max_size:number path format policy:any"),
      }),
    },
  ),
  "kube-controller": section(`${SERVICE} cluster_cidr service_cluster_ip_range`),
  scheduler: section(SERVICE),
  kubelet: section(`${SERVICE} cluster_domain infra_container_image cluster_dns_server fail_swap_on:flag
    generate_serving_certificate:flag`),
  kubeproxy: section(SERVICE),
};

export const NETWORK = section(`${ADDON} plugin mtu:number enable_br_netfilter:switch calico_network_provider:any
  canal_network_provider:any flannel_network_provider:any weave_network_provider:any aci_network_provider:any`);

export const CLUSTER = section(
  `addons addons_include:texts system_images:map ssh_key_path ssh_cert_path ssh_agent_auth:flag
  ignore_docker_version:switch enable_cri_dockerd:switch kubernetes_version cluster_name cloud_provider:any prefix_path
  win_prefix_path addon_job_timeout:number rotate_certificates:any rotate_encryption_key:flag
  cri_dockerd_stream_server_address cri_dockerd_stream_server_port`,
  {
    nodes: [NODE],
    services: SERVICES,
    network: NETWORK,
    authentication: section("strategy sans:texts", { webhook: section("config_file cache_timeout") }),
    authorization: section("mode options:map"),
    private_registries: [section("url user password is_default:flag ecr_credential_plugin:any")],
    ingress: section(`${ADDON} provider extra_args:map dns_policy extra_envs:any extra_volumes:any
      extra_volume_mounts:any http_port:number https_port:number network_mode default_backend:switch
      default_ingress_class:switch default_http_backend_priority_class_name
      nginx_ingress_controller_priority_class_name`),
    bastion_host: section(`${LOGIN} ignore_proxy_env_vars:flag`),
    monitoring: section(`${ADDON} provider replicas:number metrics_server_priority_class_name`),
    restore: section("restore:flag snapshot_name"),
    dns: section(`${ADDON} provider upstreamnameservers:texts reversecidrs:texts stubdomains:any`, {
      nodelocal: section("ip_address update_strategy:any node_selector:map node_local_dns_priority_class_name"),
      linear_autoscaler_params: section(`cores_per_replica:number nodes_per_replica:number min:number max:number
        prevent_single_point_failure:flag`),
    }),
    upgrade_strategy: section("max_unavailable_worker max_unavailable_controlplane drain:switch", {
      node_drain_input: section(
        "force:flag ignore_daemonsets:switch delete_local_data:flag grace_period:number timeout:number",
      ),
    }),
  },
);
