lab: { course: 19, nodes: 3, cluster: { kind: rke } }
steps:
  - fault: { id: overlay-blocked, node: "3" }
    checks:
      - { gate: network.pods }
    hints:
      - Between nodes, the packets of pods travel inside UDP. `ip -d link show type vxlan` has the port.
      - "Read the rules of that node from the top, with their counters: `iptables -L -nv`."
    solution:
      - node: "3"
        run: iptables -D INPUT -p udp --dport 8472 -j DROP
  - fault: { id: overlay-down, node: "3" }
    checks:
      - { gate: network.pods }
    hints:
      - Compare `ip link` and `ip route` on two nodes.
      - The network plugin's pod sets up both when it starts.
    solution: kubectl -n kube-system delete pod -l 'k8s-app in (flannel,canal)' --field-selector spec.nodeName={{NODE_3}}
