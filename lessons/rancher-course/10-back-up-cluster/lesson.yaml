lab: { course: 10 }
needs:
  - rancher
steps:
  - checks:
      - run: ls /opt/rke/etcd-snapshots/monday*
        message: The node must have the snapshot.
    hints:
      - See `labwright etcd --help`.
    solution:
      - manual: Run `labwright etcd snapshot monday`.
  - checks:
      - { object: namespace/tuesday }
    hints:
      - "`kubectl create namespace`"
    solution: kubectl create namespace tuesday
  - points: 2
    checks:
      - run: kubectl -n cattle-system rollout status deployment rancher --timeout=5s && test -z "$(kubectl get namespace tuesday --ignore-not-found)"
        message: Rancher must run, and the namespace be gone.
    hints:
      - "`labwright etcd list` shows the snapshots."
    solution:
      - manual: Run `labwright etcd restore monday`.
