lab: { course: 20 }
needs:
  - rancher
steps:
  - points: 2
    checks:
      - run: kubectl get nodes -o jsonpath={..kubeletVersion}
        contains: v1.31
        message: The nodes must run 1.31.
      - run: docker exec rancher kubectl get clusters.management.cattle.io -o jsonpath='{range .items[?(@.metadata.name!="local")]}{.status.version.gitVersion}{end}'
        node: "1"
        contains: v1.31
        message: Rancher must have seen the new version.
    hints:
      - The version is `cluster.version` in the lab file.
    solution:
      - edit: { cluster: { version: "1.31" } }
