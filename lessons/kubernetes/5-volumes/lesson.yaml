lab: { nodes: 1, services: true }
steps:
  - checks:
      - { object: pvc/data, namespace: fifth, field: .spec.resources.requests.storage, equals: 100Mi }
    hints:
      - There is no `kubectl create` for it. See `kubectl explain pvc.spec`.
    solution: |
      kubectl create namespace fifth
      kubectl -n fifth apply -f - <<END
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 100Mi}}
      END
  - points: 2
    checks:
      - run: kubectl -n fifth exec writer -- cat /data/note
        equals: kept
        message: The pod writer must have the note.
    hints:
      - A pod names the claim under `volumes`, and its container mounts that volume under `volumeMounts`.
    solution: |
      kubectl -n fifth apply -f - <<END
      apiVersion: v1
      kind: Pod
      metadata: {name: writer}
      spec:
        terminationGracePeriodSeconds: 1
        containers:
          - name: main
            image: {{LAB_IMAGE}}
            command: [sleep, 1d]
            volumeMounts: [{name: data, mountPath: /data}]
        volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      END
      kubectl -n fifth wait --for=condition=Ready pod/writer --timeout=120s
      kubectl -n fifth exec writer -- sh -c 'echo kept >/data/note'
  - checks:
      - { object: pod/writer, namespace: fifth, absent: true }
      - run: kubectl -n fifth exec reader -- cat /data/note
        equals: kept
        message: The pod reader must have the note.
    hints:
      - The manifest is the same but for the name.
    solution: |
      kubectl -n fifth delete pod writer
      kubectl -n fifth apply -f - <<END
      apiVersion: v1
      kind: Pod
      metadata: {name: reader}
      spec:
        terminationGracePeriodSeconds: 1
        containers:
          - name: main
            image: {{LAB_IMAGE}}
            command: [sleep, 1d]
            volumeMounts: [{name: data, mountPath: /data}]
        volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      END
