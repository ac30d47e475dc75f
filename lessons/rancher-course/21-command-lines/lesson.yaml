lab: { course: 21 }
needs:
  - rancher
steps:
  - checks:
      - run: grep /k8s/clusters/ /root/rancher.yaml && kubectl --kubeconfig /root/rancher.yaml get nodes
        message: The file must reach the cluster through Rancher.
    hints:
      - Look at the icons at the top of the cluster's page.
    solution:
      - manual: Choose Copy KubeConfig on the cluster's page, and paste it into the file.
  - checks:
      - { object: namespace/from-cli, field: .metadata.annotations.field\.cattle\.io/projectId }
    hints:
      - The About page links to the program. Keys are in the menu of your account.
    solution:
      - manual: Run `rancher login URL --token KEY`, and then `rancher namespaces create from-cli`.
