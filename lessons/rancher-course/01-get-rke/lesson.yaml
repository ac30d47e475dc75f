lab: { course: 1 }
steps:
  - {}
  - checks:
      - run: test "$(cat /root/docker-version)" = "$(docker version --format '{{.Server.Version}}')"
        message: /root/docker-version must hold the version of the server.
    hints:
      - "`docker version` takes a `--format`."
    solution: docker version --format '{{.Server.Version}}' >/root/docker-version
  - checks:
      - run: runuser -u installer -- docker ps
        message: The account installer must be able to run `docker ps`.
    hints:
      - Look at the group of /var/run/docker.sock.
    solution: useradd --create-home --groups docker installer
