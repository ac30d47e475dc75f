lab: { course: 17, nodes: 3, cluster: { kind: rke } }
steps:
  - fault: { id: etcd-stopped, node: "3" }
    checks:
      - { gate: etcd.members }
    hints:
      - "`etcdctl endpoint health --cluster` asks every member."
      - RKE runs each part of Kubernetes as a Docker container. Compare `docker ps --all` on two nodes.
    solution:
      - node: "3"
        run: docker start etcd
  - fault: { id: etcd-no-space, node: "3" }
    checks:
      - { gate: etcd.members }
    hints:
      - Read the error of a write.
      - An alarm stays until someone ends it. See `etcdctl alarm --help`.
    solution: etcdctl alarm disarm
