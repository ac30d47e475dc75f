lab: { course: 8 }
needs:
  - rancher
steps:
  - checks:
      - run: tar -tzf /root/before-upgrade.tar.gz | grep -m1 k3s/server/db
        message: The archive must hold the database.
    hints:
      - Lab 7 has the commands.
    solution: |
      docker stop rancher
      tar -czf /root/before-upgrade.tar.gz -C /var/lib/docker/volumes/labwright-rancher/_data .
      docker start rancher
  - points: 2
    checks:
      - run: curl -ksS https://127.0.0.1/rancherversion
        contains: v2.11
        node: "1"
        message: Rancher must answer as 2.11.
    hints:
      - The version is `rancher.version` in the lab file.
    solution:
      - edit: { rancher: { version: "2.11" } }
