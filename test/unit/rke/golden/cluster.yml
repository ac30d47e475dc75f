addon_job_timeout: 300
network:
  plugin: canal
ingress:
  node_selector:
    node-role.kubernetes.io/infra: "true"
cluster_name: metal
kubernetes_version: v1.30.14-rancher1-1
nodes:
  - hostname_override: a
    address: 192.0.2.11
    internal_address: 198.51.100.11
    role:
      - etcd
      - controlplane
    user: lab
    port: 22
    ssh_key_path: key
  - hostname_override: b
    address: 192.0.2.12
    internal_address: 192.0.2.12
    role:
      - worker
    user: lab
    port: 22
    ssh_key_path: key
  - hostname_override: c
    address: 192.0.2.13
    internal_address: 192.0.2.13
    role:
      - worker
    labels:
      node-role.kubernetes.io/infra: "true"
    user: lab
    port: 22
    ssh_key_path: key
services:
  kube-api:
    service_cluster_ip_range: 10.43.0.0/16
  kube-controller:
    cluster_cidr: 10.42.0.0/16
    service_cluster_ip_range: 10.43.0.0/16
  kubelet:
    cluster_dns_server: 10.43.0.10
