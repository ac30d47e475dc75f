lab: { course: 37 }
needs:
  - internet
  - rancher
steps:
  - checks:
      - { object: clusterrepo/podinfo, field: .status.downloadTime }
    hints:
      - Rancher calls a catalog a repository, under Apps.
    solution:
      - manual: Choose the cluster, Apps, Repositories, Create, and give the URL as an index.
  - checks:
      - { object: deployment/podinfo, field: .status.readyReplicas }
    hints:
      - Charts are under Apps.
    solution:
      - manual: Choose Apps, Charts, podinfo, Install.
  - checks:
      - run: helm get values podinfo
        contains: "replicaCount: 2"
        message: The release must have the value.
    hints:
      - The value is `replicaCount`.
    solution:
      - manual: Choose Apps, Installed Apps, podinfo, Edit/Upgrade, and set replicaCount to 2.
