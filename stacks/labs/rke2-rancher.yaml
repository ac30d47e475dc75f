# RKE2 with Rancher, on three Ubuntu 24.04 VMs on vSphere.
name: rancher
target:
  kind: vsphere
  server: vcenter.example.test
  user: lab@vsphere.local
  password:
    env: VSPHERE_PASSWORD
  # Unless a public CA signed vCenter's certificate, give its SHA-256 fingerprint or its CA:
  # thumbprint: "AB:CD:..."
  # caFile: vcenter-ca.pem
  datacenter: Datacenter
  cluster: Cluster
  datastore: datastore1
  network: VM Network
  folder: labs
  template: ubuntu-24.04
os: ubuntu-24.04
nodes: 3
size:
  memory: 8GiB
cluster:
  kind: rke2
  version: "1.35"
rancher:
  version: "2.14"
  # A name that leads to the nodes. By default, an sslip.io name of the first one:
  # hostname: rancher.lab.test
network:
  subnet: 192.0.2.0/24
  gateway: 192.0.2.1
  firstAddress: 192.0.2.11
  dns:
    - 192.0.2.1
