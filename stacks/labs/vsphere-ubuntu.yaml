# Three Ubuntu 24.04 VMs on vSphere, with RKE.
name: course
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
  cpus: 2
  memory: 4GiB
cluster:
  kind: rke
  version: "1.30"
docker: "26.1"
network:
  subnet: 192.0.2.0/24
  gateway: 192.0.2.1
  firstAddress: 192.0.2.11
  dns:
    - 192.0.2.1
