# What only Labwright reads. The steps are those of index.json, in their order.
steps:
  - points: 1
  - points: 2
    checks:
      - { object: configmap/note, namespace: notes, field: .data.text, equals: hello }
    hints:
      - "`kubectl create configmap --help` has examples."
    solution: kubectl -n notes create configmap note --from-literal=text=hello
