lab: { course: 16, nodes: 3, cluster: { kind: rke } }
steps:
  - fault: { id: kubelet-stopped, node: "3" }
    checks:
      - { gate: nodes.ready }
    hints:
      - Which program reports on a node to the API?
      - RKE runs each part of Kubernetes as a Docker container. Compare `docker ps --all` on two nodes.
    solution:
      - node: "3"
        run: docker start kubelet
  - fault: { id: kube-proxy-stopped, node: "3" }
    checks:
      - { gate: dns.service }
    hints:
      - What turns a Service's address into a pod's?
      - RKE runs each part of Kubernetes as a Docker container. Compare `docker ps --all` on two nodes.
    solution:
      - node: "3"
        run: docker start kube-proxy
