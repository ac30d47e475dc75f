lab: { course: 13 }
needs:
  - rancher
steps:
  - checks:
      - run: docker exec rancher kubectl -n cattle-global-data get secrets -o name | grep /cc-
        node: "1"
        message: Rancher must have a cloud credential.
    hints:
      - It is under Cluster Management.
    solution:
      - manual: Choose Cluster Management, Cloud Credentials, Create.
  - checks:
      - run: docker exec rancher kubectl get nodetemplates.management.cattle.io -A -o jsonpath='{.items[*].spec.displayName}' | grep -w 'small'
        node: "1"
        message: Rancher must have the template.
    hints:
      - Node templates are among the settings for RKE1.
    solution:
      - manual: Choose Cluster Management, RKE1 Configuration, Node Templates, Add Template.
