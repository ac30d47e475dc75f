lab: { course: 26 }
needs:
  - rancher
steps:
  - checks:
      - run: docker exec rancher kubectl get projects.management.cattle.io -A -o jsonpath='{.items[*].spec.displayName}' | grep -w 'small'
        node: "1"
        message: Rancher must have the project.
    hints:
      - Projects are under Cluster, Projects/Namespaces.
    solution:
      - manual: Choose the cluster, Projects/Namespaces, Create Project.
  - points: 2
    checks:
      - run: kubectl -n small-one get resourcequota -o jsonpath='{..spec.hard.pods}'
        equals: 2
        message: The namespace must have a quota of 2 pods.
    hints:
      - Both numbers are in the project's settings.
    solution:
      - manual: Edit the project, add Pods under Resource Quotas with 4 and 2, and create the namespace.
  - checks:
      - run: kubectl -n small-one get limitrange -o jsonpath='{..default.memory}'
        contains: "128"
        message: The namespace must have a default limit.
    hints:
      - The project's default holds only for namespaces that are made later.
    solution:
      - manual: Edit the namespace, and set the limit under Container Resource Limit.
