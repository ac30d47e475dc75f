lab: { nodes: 3, cluster: { kind: rke } }
steps:
  - checkpoint: true
    fault: { id: etcd-stopped, node: "3" }
    checks:
      - { gate: etcd.members }
    hints:
      - "`etcdctl endpoint health --cluster` asks every member."
      - RKE runs each part of Kubernetes as a Docker container. Compare `docker ps --all` on two nodes.
    solution:
      - node: "3"
        run: docker start etcd
  - fault: { id: etcd-cut-off, node: "3" }
    checks:
      - { gate: etcd.members }
    hints:
      - Members talk to each other on port 2380. `docker logs etcd` shows what fails.
      - "Read the rules of that node from the top, with their counters: `iptables -L -nv`."
    solution:
      - node: "3"
        run: for chain in INPUT OUTPUT; do iptables -D $chain -p tcp --dport 2380 -j DROP; done
  - fault: { id: etcd-no-space, node: "3" }
    checks:
      - { gate: etcd.members }
    hints:
      - Read the error of a write.
      - An alarm stays until someone ends it. See `etcdctl alarm --help`.
    solution: etcdctl alarm disarm
  - fault: etcd-stale-member
    checks:
      - { gate: etcd.members }
    hints:
      - "`etcdctl member list`"
    solution: etcdctl member remove "$(etcdctl member list | awk -F, '/unstarted/ {print $1}')"
  - fault: { id: etcd-wrong-ca, node: "3" }
    points: 2
    checks:
      - { gate: etcd.members }
    hints:
      - "`docker logs etcd` there names a certificate authority."
      - Compare the checksum of /etc/kubernetes/ssl/kube-ca.pem on two nodes. The ConfigMap kube-root-ca.crt holds the right one.
      - The API server of that node reads the same file, and now refuses you. Give kubectl another with `--server`.
    solution:
      - node: "3"
        run: |
          ca=$(kubectl --server https://{{ADDRESS}}:6443 get configmap kube-root-ca.crt -o jsonpath='{.data.ca\.crt}')
          echo "$ca" >/etc/kubernetes/ssl/kube-ca.pem
          docker restart etcd
