lab: { course: 34, nodes: 1 }
steps:
  - points: 2
    checks:
      - run: kubectl -n frontend exec deployment/app -- wget -qO- -T 3 http://api
        contains: web-
        message: The application must get an answer from the backend.
    hints:
      - One type of Service has no address, only a name.
      - A full name is SERVICE.NAMESPACE.svc.cluster.local.
    solution: kubectl -n frontend create service externalname api --external-name=web.backend.svc.cluster.local
