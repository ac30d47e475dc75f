lab: { course: 2 }
steps:
  - checks:
      - run: 'grep -E "address: *.?{{ADDRESS}}" /root/cluster.yml'
        message: The file must have the address of the node.
      - run: 'for word in user: etcd controlplane worker; do grep -q "$word" /root/cluster.yml || { echo "It lacks $word"; exit 1; }; done'
        message: The node needs a user and three roles.
    hints:
      - "`ip -brief address` shows the address."
      - The roles are etcd, controlplane and worker.
    solution: |
      cat >/root/cluster.yml <<END
      nodes:
        - address: {{ADDRESS}}
          user: installer
          role: [etcd, controlplane, worker]
      END
  - checks:
      - run: 'grep -E "^kubernetes_version: *.?v1.30.3-rancher1-1" /root/cluster.yml'
        message: The key must stand at the top level of the file.
    hints:
      - The key is `kubernetes_version`.
    solution: "echo 'kubernetes_version: v1.30.3-rancher1-1' >>/root/cluster.yml"
