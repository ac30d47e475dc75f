lab: { nodes: 3, cluster: { kind: rke } }
steps:
  - checkpoint: true
    fault: { id: overlay-blocked, node: "3" }
    checks:
      - { gate: network.pods }
    hints:
      - Between nodes, the packets of pods travel inside UDP. `ip -d link show type vxlan` has the port.
      - "Read the rules of that node from the top, with their counters and in every table: `iptables-save -c`."
    solution:
      - node: "3"
        run: iptables -D INPUT -p udp --dport 8472 -j DROP
  - fault: { id: overlay-narrow, node: "3" }
    points: 2
    checks:
      - { gate: network.pods }
    hints:
      - What could treat a large packet differently from a small one?
      - "Read the rules of that node from the top, with their counters and in every table: `iptables-save -c`."
    solution:
      - node: "3"
        run: iptables -D INPUT -p udp --dport 8472 -m length --length 1201:65535 -j DROP
  - fault: { id: pods-not-forwarded, node: "3" }
    checks:
      - { gate: network.pods }
    hints:
      - A node is a router for its pods. Which chain do routed packets pass?
      - "Read the rules of that node from the top, with their counters and in every table: `iptables-save -c`."
    solution:
      - node: "3"
        run: |
          for table in filter mangle; do
            iptables -t $table -S FORWARD | grep -e '-s .* -d .* -j DROP' | sed 's/^-A/-D/' | xargs -r -L1 iptables -t $table
          done
  - fault: { id: overlay-down, node: "3" }
    checks:
      - { gate: network.pods }
    hints:
      - Compare `ip link` and `ip route` on two nodes.
      - The network plugin's pod sets up both when it starts.
    solution: kubectl -n kube-system delete pod -l 'k8s-app in (flannel,canal)' --field-selector spec.nodeName={{NODE_3}}
