lab: { course: 22 }
needs:
  - internet
  - rancher
steps:
  - points: 2
    checks:
      - {
          object: statefulset/prometheus-rancher-monitoring-prometheus,
          namespace: cattle-monitoring-system,
          field: .status.readyReplicas,
        }
    hints:
      - It is among the Cluster Tools, and takes several minutes.
    solution:
      - manual: Choose the cluster, Cluster Tools, Monitoring, Install.
  - checks:
      - {
          object: prometheus/rancher-monitoring-prometheus,
          namespace: cattle-monitoring-system,
          field: .spec.retention,
          equals: 15d,
        }
    hints:
      - It is a value of the installed app.
    solution:
      - manual: Edit the app rancher-monitoring, and set Retention to 15d on the Prometheus tab.
