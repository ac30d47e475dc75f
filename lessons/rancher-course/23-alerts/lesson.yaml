lab: { course: 23 }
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
      - { object: prometheusrule/targets, field: ".spec.groups[*].rules[*].expr", contains: up }
    hints:
      - Rules are under Monitoring, Advanced.
    solution:
      - manual: Choose Monitoring, Advanced, PrometheusRules, Create, and add an alerting rule.
  - checks:
      - run: kubectl get alertmanagerconfigs -o jsonpath='{..receivers[*].name}' | grep .
        message: There must be a receiver.
    hints:
      - Save the config first, and then add the receiver to it.
    solution:
      - manual: Choose Monitoring, Alerting, AlertmanagerConfigs, Create, and then Add Receiver.
