lab: { course: 36 }
needs:
  - internet
  - rancher
steps:
  - checks:
      - { object: clusterrepo/podinfo, field: .status.downloadTime }
    hints:
      - Rancher calls a catalog a repository, under Apps.
    solution:
      - manual: Choose the cluster, Apps, Repositories, Create, and give the URL as an index.
  - checks:
      - run: 'helm show chart podinfo --repo https://stefanprodan.github.io/podinfo | grep -x "version: $(cat /root/version)"'
        message: The file must hold the newest version.
    hints:
      - Filter the Charts page by that repository, or ask Helm.
    solution: helm show chart podinfo --repo https://stefanprodan.github.io/podinfo | awk '/^version:/ {print $2}' >/root/version
