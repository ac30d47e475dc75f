lab: { course: 6 }
needs:
  - internet
steps:
  - points: 2
    checks:
      - { url: https://127.0.0.1/ping, contains: pong, node: "1" }
      - run: docker inspect -f '{{.HostConfig.RestartPolicy.Name}}' rancher | grep -E 'always|unless-stopped'
        message: It must come back after a reboot.
    hints:
      - See `--restart`, `--publish` and `--volume` in `docker run --help`.
    solution: docker run -d --name rancher --privileged --restart unless-stopped -p 80:80 -p 443:443 -v rancher:/var/lib/rancher rancher/rancher:v2.11.3
  - checks:
      - run: docker exec rancher kubectl get settings.management.cattle.io server-url -o jsonpath='{.value}'
        node: "1"
        contains: https://
        message: The server's URL must be set.
    hints:
      - Search the log for "Bootstrap Password".
    solution:
      - manual: Run `docker logs rancher 2>&1 | grep "Bootstrap Password"`, and log in with that.
