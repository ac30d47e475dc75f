lab: { course: 12 }
needs:
  - rancher
steps:
  - checks:
      - run: docker exec rancher kubectl get clustertemplates.management.cattle.io -A -o jsonpath='{.items[*].spec.displayName}' | grep -w 'standard'
        node: "1"
        message: Rancher must have the template.
    hints:
      - It is under Cluster Management, among the settings for RKE1.
    solution:
      - manual: Choose Cluster Management, RKE1 Configuration, RKE Templates, Add Template.
  - checks:
      - run: docker exec rancher kubectl get clustertemplaterevisions.management.cattle.io -A -o jsonpath='{.items[*].spec.displayName}' | grep -w 'v2'
        node: "1"
        message: The template must have the revision.
    hints:
      - A revision cannot be edited, only cloned.
    solution:
      - manual: Clone the first revision, name it v2, and allow a user override for the version.
