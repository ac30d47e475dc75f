# Three nodes in containers on this machine, with RKE.
name: demo
target: local
nodes: 3
cluster:
  kind: rke
  version: "1.30"
docker: "26.1"
