lab: { course: 25 }
needs:
  - rancher
steps:
  - checks:
      - run: docker exec rancher kubectl get users.management.cattle.io -A -o jsonpath='{.items[*].username}' | grep -w 'reader'
        node: "1"
        message: Rancher must have the user.
    hints:
      - Users are under Users & Authentication.
    solution:
      - manual: Choose Users & Authentication, Create, and tick only User-Base.
  - checks:
      - run: docker exec rancher kubectl get projectroletemplatebindings.management.cattle.io -A -o jsonpath='{.items[*].roleTemplateName}' | grep -w 'read-only'
        node: "1"
        message: A project must have a read-only member.
    hints:
      - Members are in the project's settings.
    solution:
      - manual: Edit the project Default, choose Add under Members, and take Read Only.
