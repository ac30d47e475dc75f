lab: { course: 30, nodes: 1 }
steps:
  - checks:
      - { object: pvc/data, namespace: store, field: .status.phase, equals: Bound }
    hints:
      - The key is `storageClassName`.
    solution: |
      kubectl create namespace store
      kubectl -n store apply -f - <<END
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        storageClassName: course
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 100Mi}}
      END
  - points: 2
    checks:
      - run: kubectl -n store exec keeper -- sh -c "grep ' /data ' /proc/mounts && ls /data/proof"
        message: The file must be on the volume.
    hints:
      - "`kubectl describe persistentvolume` shows the folder."
    solution: |
      kubectl -n store apply -f - <<END
      apiVersion: v1
      kind: Pod
      metadata: {name: keeper}
      spec:
        terminationGracePeriodSeconds: 1
        containers:
          - name: main
            image: {{LAB_IMAGE}}
            command: [sleep, 1d]
            volumeMounts: [{name: data, mountPath: /data}]
        volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      END
      kubectl -n store wait --for=condition=Ready pod/keeper --timeout=120s
      kubectl -n store exec keeper -- touch /data/proof
