# Today's OKD as a compact cluster of three VMs on vSphere.
name: okd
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
  # Only for the helper VM, which builds the ISO unless this machine is Linux with nmstatectl.
  template: centos-stream-9
size:
  cpus: 8
  memory: 24GiB
  disk: 120GiB
cluster:
  kind: okd
  version: "4.21"
  # Two free addresses. `labwright plan` shows the DNS records to create for them.
  apiVip: 192.0.2.9
  ingressVip: 192.0.2.10
network:
  subnet: 192.0.2.0/24
  gateway: 192.0.2.1
  firstAddress: 192.0.2.11
  domain: lab.test
  dns:
    - 192.0.2.1
