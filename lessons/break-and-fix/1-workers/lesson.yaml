lab: { nodes: 3, cluster: { kind: rke } }
steps:
  - checkpoint: true
    fault: { id: kubelet-stopped, node: "3" }
    checks:
      - { gate: nodes.ready }
    hints:
      - Which program reports on a node to the API?
      - RKE runs each part of Kubernetes as a Docker container. Compare `docker ps --all` on two nodes.
    solution:
      - node: "3"
        run: docker start kubelet
  - fault: { id: kubelet-frozen, node: "3" }
    checks:
      - { gate: nodes.ready }
    hints:
      - Read the whole STATUS column of `docker ps`.
    solution:
      - node: "3"
        run: docker unpause kubelet
  - fault: { id: kube-proxy-stopped, node: "3" }
    checks:
      - { gate: dns.service }
    hints:
      - What turns a Service's address into a pod's?
      - RKE runs each part of Kubernetes as a Docker container. Compare `docker ps --all` on two nodes.
    solution:
      - node: "3"
        run: docker start kube-proxy
  - fault: { id: cni-settings-missing, node: "3" }
    checks:
      - { gate: network.probe }
    hints:
      - Describe the node, and read its conditions.
      - Compare /etc/cni/net.d on two nodes. The network plugin's pod writes it when it starts.
    solution: kubectl -n kube-system delete pod -l 'k8s-app in (flannel,canal)' --field-selector spec.nodeName={{NODE_3}}
