lab: { nodes: 1 }
steps:
  - checks:
      - { object: deployment/web, namespace: second, field: .status.readyReplicas }
    hints:
      - "`kubectl create deployment NAME --image=IMAGE -- COMMAND`"
    solution: |
      kubectl create namespace second
      kubectl -n second create deployment web --image={{LAB_IMAGE}} --port=8080 -- sh -c 'hostname >/tmp/index.html; exec httpd -f -p 8080 -h /tmp'
  - checks:
      - { object: deployment/web, namespace: second, field: .status.readyReplicas, equals: 3 }
    hints:
      - "`kubectl scale` sets the number of replicas."
    solution: kubectl -n second scale deployment web --replicas=3
  - checks:
      - run: kubectl -n second rollout status deployment web --timeout=1s >/dev/null && kubectl -n second exec deployment/web -- env | grep -x VERSION=2
        message: All pods must have VERSION=2.
    hints:
      - "`kubectl set env` edits the template."
    solution: kubectl -n second set env deployment/web VERSION=2
  - checks:
      - {
          object: deployment/web,
          namespace: second,
          field: '.spec.template.spec.containers[0].env[?(@.name=="VERSION")].value',
          equals: "",
          message: The template must be the one without VERSION.,
        }
    hints:
      - "`kubectl rollout --help` has the verb."
    solution: kubectl -n second rollout undo deployment web
