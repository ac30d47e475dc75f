lab: { course: 14 }
needs:
  - rancher
steps:
  - checks:
      - run: docker exec rancher kubectl get clusters.management.cattle.io -A -o jsonpath='{.items[*].spec.displayName}' | grep -w 'shop'
        node: "1"
        message: Rancher must have the cluster.
    hints:
      - A switch on the page for new clusters chooses between RKE1 and RKE2.
    solution:
      - manual: Choose Cluster Management, Create, RKE1, Custom.
  - points: 3
    checks:
      - run: docker ps -q -f name=^kubelet$ | grep .
        node: "2"
        message: Node 2 must run a kubelet.
      - run: docker ps -q -f name=^kubelet$ | grep .
        node: "3"
        message: Node 3 must run a kubelet.
    hints:
      - "`labwright ssh 2` takes you there. The nodes must resolve the name in the command."
    solution:
      - manual: Tick the roles on the Registration tab, and paste its command into each node.
