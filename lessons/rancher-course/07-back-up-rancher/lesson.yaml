lab: { course: 7 }
needs:
  - rancher
steps:
  - checks:
      - run: tar -tzf /root/rancher.tar.gz | grep -m1 k3s/server/db
        message: The archive must hold the database.
    hints:
      - "`docker inspect rancher` shows where its volume lies."
    solution: |
      docker stop rancher
      tar -czf /root/rancher.tar.gz -C /var/lib/docker/volumes/labwright-rancher/_data .
      docker start rancher
  - checks:
      - run: docker exec rancher kubectl get users.management.cattle.io -A -o jsonpath='{.items[*].username}' | grep -w 'later'
        node: "1"
        message: Rancher must have the user.
    hints:
      - Users are under Users & Authentication.
    solution:
      - manual: Choose Users & Authentication, Create, and fill in the name and a password.
  - points: 2
    checks:
      - run: users=$(docker exec rancher kubectl get users.management.cattle.io -o jsonpath='{.items[*].username}') && ! grep -w later <<<"$users"
        message: Rancher must run, without the user.
    hints:
      - Empty the folder first, or newer files stay among the old.
    solution: |
      docker stop rancher
      find /var/lib/docker/volumes/labwright-rancher/_data -mindepth 1 -delete
      tar -xzf /root/rancher.tar.gz -C /var/lib/docker/volumes/labwright-rancher/_data
      docker start rancher
