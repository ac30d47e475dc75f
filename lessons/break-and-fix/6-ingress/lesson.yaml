lab: { nodes: 3, cluster: { kind: rke } }
steps:
  - checkpoint: true
    fault: { id: ingress-port-blocked, node: "3" }
    points: 2
    checks:
      - { gate: ingress.response }
    hints:
      - A host port is handed to its pod before the filter table sees it.
      - "Look in the other tables: `iptables -t mangle -L -nv`."
    solution:
      - node: "3"
        run: iptables -t mangle -D PREROUTING -d {{ADDRESS_3}} -p tcp --dport 80 -j DROP
  - fault: ingress-class-deleted
    checks:
      - { gate: ingress.response }
    hints:
      - How does an Ingress say which controller is to serve it?
      - The class is traefik on a local lab, and otherwise nginx. One class can be the default.
    solution: |
      kubectl -n ingress get daemonset traefik && name=traefik controller=traefik.io/ingress-controller || name=nginx controller=k8s.io/ingress-nginx
      kubectl apply -f - <<END
      apiVersion: networking.k8s.io/v1
      kind: IngressClass
      metadata: {name: $name, annotations: {ingressclass.kubernetes.io/is-default-class: "true"}}
      spec: {controller: $controller}
      END
  - fault: ingress-unscheduled
    checks:
      - { gate: ingress.response }
    hints:
      - How many pods does the controller's DaemonSet want, and why?
    solution: |
      read -r namespace name < <(kubectl get daemonsets -A --no-headers | awk '$1 ~ /^ingress/ {print $1, $2}')
      kubectl -n "$namespace" rollout undo daemonset "$name"
  - fault: ingress-wrong-image
    checks:
      - { gate: ingress.response }
    hints:
      - Describe one of its pods.
      - A DaemonSet has a history, as a Deployment does.
    solution: |
      read -r namespace name < <(kubectl get daemonsets -A --no-headers | awk '$1 ~ /^ingress/ {print $1, $2}')
      kubectl -n "$namespace" rollout undo daemonset "$name"
