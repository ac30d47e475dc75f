lab: { nodes: 1 }
steps:
  - checks:
      - { object: namespace/first }
    hints:
      - "`kubectl create --help` lists what it can make."
    solution: kubectl create namespace first
  - points: 2
    checks:
      - { object: pod/hello, namespace: first, field: '.status.conditions[?(@.type=="Ready")].status', equals: "True" }
      - run: kubectl -n first logs hello
        contains: good morning
        message: The pod must print its greeting.
    hints:
      - "`kubectl run NAME --image=IMAGE -- COMMAND` makes a pod."
      - "Two commands need a shell: `sh -c 'echo …; sleep 1d'`."
    solution: kubectl -n first run hello --image={{LAB_IMAGE}} -- sh -c 'echo good morning; sleep 1d'
  - checks:
      - run: kubectl -n first exec hello -- ls /tmp/visited
        message: The file must be inside the pod, and not on the node.
    hints:
      - The verb is `exec`, and the command follows `--`.
    solution: kubectl -n first exec hello -- touch /tmp/visited
  - checks:
      - { object: pod/hello, namespace: first, absent: true }
    hints:
      - "`sleep` ignores the polite signal, so Kubernetes waits 30 s. `--now` does not."
    solution: kubectl -n first delete pod hello --now
