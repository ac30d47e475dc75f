lab: { nodes: 1 }
steps:
  - checks:
      - { object: configmap/settings, namespace: fourth, field: .data.COLOUR, equals: green }
    hints:
      - "`kubectl create configmap` takes `--from-literal=KEY=VALUE`."
    solution: |
      kubectl create namespace fourth
      kubectl -n fourth create configmap settings --from-literal=COLOUR=green
  - checks:
      - { object: secret/login, namespace: fourth, field: .data.password, equals: cHJhY3RpY2U= }
    hints:
      - The plain kind of Secret is `generic`.
    solution: kubectl -n fourth create secret generic login --from-literal=password=practice
  - points: 2
    checks:
      - run: kubectl -n fourth exec app -- env | grep -x COLOUR=green
        message: The pod must have the variable COLOUR.
      - run: kubectl -n fourth exec app -- cat /login/password
        equals: practice
        message: The pod must have the file /login/password.
    hints:
      - "`kubectl run … --dry-run=client -o yaml` writes a manifest to start from."
      - See `kubectl explain pod.spec.containers.envFrom` and `kubectl explain pod.spec.volumes.secret`.
    solution: |
      kubectl -n fourth apply -f - <<END
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        terminationGracePeriodSeconds: 1
        containers:
          - name: main
            image: {{LAB_IMAGE}}
            command: [sleep, 1d]
            envFrom: [{configMapRef: {name: settings}}]
            volumeMounts: [{name: login, mountPath: /login}]
        volumes: [{name: login, secret: {secretName: login}}]
      END
