# What a student leaves on a lab in a day. All in the namespace `shop` works, and each object in `broken` has one mistake.
apiVersion: v1
kind: List
items:
  - { apiVersion: v1, kind: Namespace, metadata: { name: shop } }
  - { apiVersion: v1, kind: Namespace, metadata: { name: broken } }
  - { apiVersion: v1, kind: ConfigMap, metadata: { name: settings, namespace: shop }, data: { colour: blue } }
  - { apiVersion: v1, kind: Secret, metadata: { name: login, namespace: shop }, stringData: { word: hunter2 } }
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: { name: dns-reader }
    rules: [{ apiGroups: [""], resources: [pods], verbs: [list] }]
  - { apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: { name: urgent }, value: 100 }
  - { apiVersion: v1, kind: ResourceQuota, metadata: { name: pods, namespace: shop }, spec: { hard: { pods: "9" } } }
  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: web, namespace: shop }
    spec:
      replicas: 2
      selector: { matchLabels: { app: web } }
      template:
        metadata: { labels: { app: web } }
        spec: &serving
          terminationGracePeriodSeconds: 0
          containers:
            - &web
              name: web
              image: images.invalid/labwright/busybox:1
              command: [sh, -c, "echo hello >/tmp/index.html; exec httpd -f -p 8080 -h /tmp"]
              ports: [{ containerPort: 8080 }]
  - apiVersion: v1
    kind: Service
    metadata: { name: web, namespace: shop }
    spec: { type: NodePort, selector: { app: web }, ports: [{ port: 80, targetPort: 8080 }] }
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: { name: web, namespace: shop }
    spec:
      rules:
        [
          {
            host: shop.test,
            http: { paths: [{ path: /, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }] },
          },
        ]
  - apiVersion: batch/v1
    kind: Job
    metadata: { name: once, namespace: shop }
    spec: { template: { spec: { restartPolicy: Never, containers: [{ <<: *web, command: ["true"] }] } } }
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata: { name: my-first-webhook }
    webhooks:
      - name: first.shop.test
        sideEffects: None
        admissionReviewVersions: [v1]
        namespaceSelector: { matchLabels: { checked: "yes" } }
        rules: [{ apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods] }]
        clientConfig: { service: { namespace: shop, name: not-written-yet } }

  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: image, namespace: broken }
    spec:
      replicas: 2
      selector: { matchLabels: { app: image } }
      template:
        metadata: { labels: { app: image } }
        spec: { containers: [{ <<: *web, image: images.invalid/ngnix:1 }] }
  - apiVersion: v1
    kind: Pod
    metadata: { name: crash, namespace: broken }
    spec: { containers: [{ <<: *web, command: [sh, -c, "echo hunter2; exit 3"] }] }
  - apiVersion: v1
    kind: Pod
    metadata: { name: memory, namespace: broken }
    spec:
      containers:
        [
          {
            <<: *web,
            command: [sh, -c, "sleep 1; x=x; while :; do x=$x$x; done"],
            resources: { limits: { memory: 32Mi } },
          },
        ]
  - apiVersion: v1
    kind: Pod
    metadata: { name: readiness, namespace: broken }
    spec:
      {
        <<: *serving,
        containers: [{ <<: *web, readinessProbe: { httpGet: { path: /healthz, port: 8080 }, periodSeconds: 3 } }],
      }
  - apiVersion: v1
    kind: Pod
    metadata: { name: liveness, namespace: broken }
    spec: { <<: *serving, containers: [{ <<: *web, livenessProbe: { tcpSocket: { port: 81 }, periodSeconds: 2 } }] }
  - apiVersion: v1
    kind: Pod
    metadata: { name: greedy, namespace: broken }
    spec: { containers: [{ <<: *web, resources: { requests: { cpu: "500" } } }] }
  - apiVersion: v1
    kind: Pod
    metadata: { name: config, namespace: broken }
    spec: { containers: [{ <<: *web, envFrom: [{ configMapRef: { name: settings } }] }] }
  - apiVersion: v1
    kind: Pod
    metadata: { name: secret, namespace: broken }
    spec:
      volumes: [{ name: login, secret: { secretName: login } }]
      containers: [{ <<: *web, volumeMounts: [{ name: login, mountPath: /login }] }]
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: { name: data, namespace: broken }
    spec: { storageClassName: fast, accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
  - apiVersion: v1
    kind: Service
    metadata: { name: typo, namespace: broken }
    spec: { selector: { app: imgae }, ports: [{ port: 80, targetPort: 8080 }] }
  - apiVersion: v1
    kind: Service
    metadata: { name: target, namespace: broken }
    spec: { selector: { app: image }, ports: [{ port: 80 }] }
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: { name: port, namespace: broken }
    spec:
      rules:
        [
          {
            host: broken.test,
            http:
              { paths: [{ path: /, pathType: Prefix, backend: { service: { name: typo, port: { number: 8080 } } } }] },
          },
        ]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: account, namespace: broken }
    spec:
      selector: { matchLabels: { app: account } }
      template:
        metadata: { labels: { app: account } }
        spec: { <<: *serving, serviceAccountName: nobody }
