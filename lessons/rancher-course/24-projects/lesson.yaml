lab: { course: 24 }
needs:
  - rancher
steps:
  - checks:
      - run: docker exec rancher kubectl get projects.management.cattle.io -A -o jsonpath='{.items[*].spec.displayName}' | grep -w 'shop'
        node: "1"
        message: Rancher must have the project.
    hints:
      - Projects are under Cluster, Projects/Namespaces.
    solution:
      - manual: Choose the cluster, Projects/Namespaces, Create Project.
  - checks:
      - { object: namespace/shop-web, field: .metadata.annotations.field\.cattle\.io/projectId }
    hints:
      - A namespace that `kubectl` makes belongs to no project.
    solution:
      - manual: Choose Create Namespace in the project's row.
