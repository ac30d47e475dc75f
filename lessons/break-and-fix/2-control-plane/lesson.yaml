lab: { nodes: 3, cluster: { kind: rke } }
steps:
  - checkpoint: true
    fault: { id: api-stopped, node: "3" }
    checks:
      - { gate: api.ready }
    hints:
      - RKE runs each part of Kubernetes as a Docker container. Compare `docker ps --all` on two nodes.
    solution:
      - node: "3"
        run: docker start kube-apiserver
  - fault: { id: api-frozen, node: "3" }
    checks:
      - { gate: api.ready }
    hints:
      - Read the whole STATUS column of `docker ps`.
    solution:
      - node: "3"
        run: docker unpause kube-apiserver
  - fault: { id: api-port-blocked, node: "3" }
    checks:
      - { gate: api.ready }
    hints:
      - A refused connection and one that times out have different causes.
      - "Read the rules of that node from the top, with their counters: `iptables -L -nv`."
    solution:
      - node: "3"
        run: iptables -D INPUT -p tcp --dport 6443 -j DROP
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
