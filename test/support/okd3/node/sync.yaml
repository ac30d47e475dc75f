apiVersion: v1
kind: Namespace
metadata: { name: openshift-node }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: sync, namespace: openshift-node }
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: sync
  namespace: openshift-node
  annotations:
    image.openshift.io/triggers: '[{"from":{"kind":"ImageStreamTag","name":"node:v3.11"},"fieldPath":"spec.template.spec.containers[?(@.name==\"sync\")].image"}]'
spec:
  selector: { matchLabels: { app: sync } }
  template:
    metadata: { labels: { app: sync } }
    spec:
      serviceAccountName: sync
      # Mounting it would wait for a controller that is slow to start.
      automountServiceAccountToken: false
      hostNetwork: true
      terminationGracePeriodSeconds: 0
      tolerations: [{ operator: Exists }]
      containers: [{ name: sync, image: " ", command: [sleep, "2147483647"] }]
