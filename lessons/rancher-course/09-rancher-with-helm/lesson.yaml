lab: { course: 9, nodes: 3 }
needs:
  - internet
steps:
  - checks:
      - { object: deployment/cert-manager-webhook, namespace: cert-manager, field: .status.readyReplicas }
    hints:
      - The value is `crds.enabled`.
    solution: helm upgrade --install cert-manager cert-manager --repo https://charts.jetstack.io --version v1.17.2 -n cert-manager --create-namespace --set crds.enabled=true --wait
  - points: 2
    checks:
      - { url: "https://{{ADDRESS}}/ping", host: rancher.lab.test, contains: pong }
    hints:
      - "`kubectl -n cattle-system rollout status deployment rancher` shows how far it is."
    solution: helm upgrade --install rancher rancher --repo https://releases.rancher.com/server-charts/latest --version 2.11.3 -n cattle-system --create-namespace --set hostname=rancher.lab.test
