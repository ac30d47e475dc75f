apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }} }
binaryData: { settings: {{ toJson .Values.settings | b64enc }} }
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
