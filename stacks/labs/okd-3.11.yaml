# OKD 3.11 on three CentOS 7 VMs on vSphere: master, infra and compute.
name: okd3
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
  template: centos-7
os: centos-7
# The master, the infra node and one compute node. A higher number adds compute nodes.
nodes: 3
cluster:
  kind: okd3
  version: "3.11"
  # `labwright logins` shows the passwords that are made up for them.
  users:
    - name: admin
      admin: true
    - name: developer
  # A wildcard record for the infra node. By default, a nip.io name of its address:
  # appsDomain: apps.lab.test
network:
  subnet: 192.0.2.0/24
  gateway: 192.0.2.1
  firstAddress: 192.0.2.11
  dns:
    - 192.0.2.1
