apiVersion: v1
kind: Namespace
metadata: { name: ingress }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: traefik, namespace: ingress }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: traefik }
rules:
  - { apiGroups: [""], resources: [services, secrets, nodes], verbs: [get, list, watch] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
  - { apiGroups: [networking.k8s.io], resources: [ingresses, ingressclasses], verbs: [get, list, watch] }
  - { apiGroups: [networking.k8s.io], resources: [ingresses/status], verbs: [update] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: traefik }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: traefik }
subjects: [{ kind: ServiceAccount, name: traefik, namespace: ingress }]
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: traefik
  annotations: { ingressclass.kubernetes.io/is-default-class: "true" }
spec: { controller: traefik.io/ingress-controller }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: traefik, namespace: ingress }
spec:
  selector: { matchLabels: { app: traefik } }
  template:
    metadata: { labels: { app: traefik } }
    spec:
      serviceAccountName: traefik
      terminationGracePeriodSeconds: 2
      nodeSelector: { __INGRESS_NODES__: "true" }
      tolerations: [{ operator: Exists, effect: NoSchedule }, { operator: Exists, effect: NoExecute }]
      containers:
        - name: traefik
          image: __CONTROLLER_IMAGE__
          args:
            - --providers.kubernetesingress
            # A Service with no ready pod then answers 503, as under ingress-nginx. Otherwise its route would vanish.
            - --providers.kubernetesingress.allowemptyservices
            - --providers.providersthrottleduration=100ms
            - --entrypoints.web.address=:80
            - --entrypoints.websecure.address=:443
            - --entrypoints.websecure.http.tls
            - --entrypoints.traefik.address=:8080
            - --ping
            - --global.checknewversion=false
          # As ingress-nginx does under rke: the node's ports lead to the pod through NAT.
          ports: [{ containerPort: 80, hostPort: __HTTP_PORT__ }, { containerPort: 443, hostPort: __HTTPS_PORT__ }]
          readinessProbe: { httpGet: { path: /ping, port: 8080 }, periodSeconds: 2, timeoutSeconds: 5 }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: welcome, namespace: ingress }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: labwright-welcome }
rules: [{ apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [list] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: labwright-welcome }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: labwright-welcome }
subjects: [{ kind: ServiceAccount, name: welcome, namespace: ingress }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: welcome, namespace: ingress }
spec:
  selector: { matchLabels: { app: welcome } }
  template:
    metadata: { labels: { app: welcome } }
    spec:
      serviceAccountName: welcome
      terminationGracePeriodSeconds: 0
      tolerations: [{ operator: Exists, effect: NoSchedule }]
      containers:
        - name: welcome
          image: __TOOLS_IMAGE__
          command: [sh, -c]
          args:
            - |
              mkdir -p /tmp/www/cgi-bin && cd /tmp/www && cat >cgi-bin/index.cgi <<'END'
              #!/bin/bash
              # Only requests for / come here, and only those that Traefik has no other route for.
              answer() { printf 'Status: %s\r\nContent-Type: text/plain\r\n\r\n%s\n' "$1" "${2:-$1}"; exit; }
              account=/var/run/secrets/kubernetes.io/serviceaccount host=${HTTP_HOST%:[0-9]*}
              # Traefik drops an Ingress whose Service is missing. That Ingress still claims the URL.
              claimed=$(curl -sf -m 5 --cacert $account/ca.crt -H @<(sed 's/^/Authorization: Bearer /' $account/token) \
                "https://$KUBERNETES_SERVICE_HOST/apis/networking.k8s.io/v1/ingresses" | jq --arg host "${host,,}" '
                any(.items[] | select(.metadata.namespace + "/" + .metadata.name != "ingress/welcome") | .spec
                  | select((.ingressClassName // "traefik") == "traefik");
                  (.defaultBackend and (.rules | length) == 0) or
                  any(.rules[]? | select((.host // $host) == $host) | .http.paths[]?; (.path // "/") == "/"))')
              [ "$claimed" = false ] || answer '503 Service Unavailable'
              [[ $host =~ ^([0-9.]+|localhost|\[.*)$ ]] || answer '404 Not Found'
              answer '200 OK' 'The lab __LAB__ is up. Create an Ingress to serve your own pages here.'
              END
              chmod +x cgi-bin/index.cgi && exec busybox httpd -f -p 8080
---
apiVersion: v1
kind: Service
metadata: { name: welcome, namespace: ingress }
spec:
  selector: { app: welcome }
  ports: [{ port: 80, targetPort: 8080 }]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: welcome
  namespace: ingress
  # One below that of a default backend, so that every other Ingress comes first.
  annotations: { traefik.ingress.kubernetes.io/router.priority: "-2147483649" }
spec:
  ingressClassName: traefik
  rules:
    [{ http: { paths: [{ path: /, pathType: Exact, backend: { service: { name: welcome, port: { number: 80 } } } }] } }]
