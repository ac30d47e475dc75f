lab: { course: 5, nodes: [{}, { roles: [] }, { roles: [] }], cluster: { byHand: false } }
steps:
  - points: 3
    checks:
      - run: kubectl get nodes --no-headers | grep -c " Ready .*controlplane"
        equals: 3
        message: Three nodes of the control plane must be Ready.
      - run: etcdctl member list | grep -c " started"
        equals: 3
        message: etcd must have three members.
    hints:
      - The roles are under `nodes` in the lab file.
    solution:
      - edit:
          {
            nodes:
              [
                { roles: [etcd, controlplane, worker] },
                { roles: [etcd, controlplane, worker] },
                { roles: [etcd, controlplane, worker] },
              ],
          }
