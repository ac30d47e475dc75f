lab: { nodes: 3, cluster: { kind: rke } }
steps:
  - checkpoint: true
    fault: dns-scaled-down
    checks:
      - { gate: dns.service }
    hints:
      - Who answers behind the Service kube-dns in kube-system?
      - An autoscaler sets the number of DNS pods. Is it running?
    solution: for name in coredns coredns-autoscaler; do kubectl -n kube-system scale deployment $name --replicas=1; done
  - fault: dns-wrong-selector
    checks:
      - { gate: dns.service }
    hints:
      - Does the Service kube-dns have endpoints?
      - Compare its selector with the labels of the pods.
    solution: kubectl -n kube-system set selector service kube-dns k8s-app=kube-dns
  - fault: dns-wrong-domain
    checks:
      - { gate: dns.service }
    hints:
      - Compare the `search` line of a pod's /etc/resolv.conf with the ConfigMap coredns.
    solution: |
      kubectl -n kube-system get configmap coredns -o yaml | sed 's/cluster.invalid/cluster.local/' | kubectl replace -f -
      kubectl -n kube-system delete pods -l k8s-app=kube-dns
