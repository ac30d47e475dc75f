lab: { course: 18, nodes: 3, cluster: { kind: rke } }
steps:
  - fault: { id: api-stopped, node: "3" }
    checks:
      - { gate: api.ready }
    hints:
      - RKE runs each part of Kubernetes as a Docker container. Compare `docker ps --all` on two nodes.
    solution:
      - node: "3"
        run: docker start kube-apiserver
  - fault: controllers-stopped
    checks:
      - { gate: workload.deployment }
    hints:
      - Which part turns a Deployment into pods?
      - One of its three copies would be enough to run, but start them all.
    solution:
      - node: "1"
        run: docker start kube-controller-manager
      - node: "2"
        run: docker start kube-controller-manager
      - node: "3"
        run: docker start kube-controller-manager
