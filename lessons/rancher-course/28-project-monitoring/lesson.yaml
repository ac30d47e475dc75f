lab: { course: 28 }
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
      - { object: deployment/prometheus-federator, namespace: cattle-monitoring-system, field: .status.readyReplicas }
    hints:
      - It is under Apps, Charts.
    solution:
      - manual: Choose Apps, Charts, Prometheus Federator, Install.
  - checks:
      - run: kubectl get projecthelmcharts -A -o name | grep .
        message: A project must have a monitor.
    hints:
      - Monitoring has a new entry now.
    solution:
      - manual: Choose Monitoring, Project Monitors, Create.
