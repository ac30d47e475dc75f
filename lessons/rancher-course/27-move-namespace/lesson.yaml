lab: { course: 27 }
needs:
  - rancher
steps:
  - checks:
      - run: docker exec rancher kubectl get projects.management.cattle.io -A -o jsonpath='{.items[*].spec.displayName}' | grep -w 'new-home'
        node: "1"
        message: Rancher must have the project.
    hints:
      - Projects are under Cluster, Projects/Namespaces.
    solution:
      - manual: Choose the cluster, Projects/Namespaces, Create Project.
  - checks:
      - { object: namespace/stray, field: .metadata.annotations.field\.cattle\.io/projectId }
    hints:
      - A project with a quota takes no namespace from elsewhere.
    solution:
      - manual: Choose Move in the menu of the namespace's row.
