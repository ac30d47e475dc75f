apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }} }
data: { settings: {{ toJson .Values.settings | toJson }} }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: {{ .Release.Name }} }
spec:
  selector: { matchLabels: { app: {{ .Release.Name }} } }
  template:
    metadata: { labels: { app: {{ .Release.Name }} } }
    spec:
      terminationGracePeriodSeconds: 0
      containers: [{ name: page, image: {{ .Values.image | quote }}, command: [httpd, -f] }]
