lab: { course: 4, cluster: { version: "1.30", byHand: false } }
steps:
  - checks:
      - { object: configmap/before }
    hints:
      - It needs no data.
    solution: kubectl create configmap before
  - points: 3
    checks:
      - run: kubectl get configmap before >/dev/null && kubectl get nodes -o jsonpath={..kubeletVersion}
        contains: v1.31
        message: The nodes must run 1.31, and the ConfigMap must still be there.
    hints:
      - The version is `cluster.version` in the lab file.
    solution:
      - edit: { cluster: { version: "1.31" } }
