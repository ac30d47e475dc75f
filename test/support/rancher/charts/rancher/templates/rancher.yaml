{{- /* Rancher makes this CA itself, and cert-manager the Ingress's certificate from it. */ -}}
{{- $known := lookup "v1" "Secret" .Release.Namespace "tls-rancher" -}}
{{- $ca := genCA "dynamiclistener-ca" 365 -}}
{{- if $known }}{{ $ca = buildCustomCert (get $known.data "tls.crt") (get $known.data "tls.key") }}{{ end -}}
{{- $served := genSignedCert .Values.hostname nil (list .Values.hostname) 90 $ca -}}
{{- range $name, $pair := dict "tls-rancher" $ca "tls-rancher-ingress" $served }}
apiVersion: v1
kind: Secret
metadata: { name: {{ $name }} }
type: kubernetes.io/tls
data: { tls.crt: {{ b64enc $pair.Cert }}, tls.key: {{ b64enc $pair.Key }} }
---
{{- end }}
apiVersion: v1
kind: Secret
metadata: { name: bootstrap-secret }
data: { bootstrapPassword: {{ b64enc .Values.bootstrapPassword }} }
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: { name: rancher }
spec: { ca: { secretName: tls-rancher } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: rancher }
spec:
  replicas: {{ .Values.replicas | default 3 }}
  selector: { matchLabels: { app: rancher } }
  template:
    metadata: { labels: { app: rancher } }
    spec:
      terminationGracePeriodSeconds: 0
      # No image of the guest's has Python, and the guest itself does.
      volumes: [{ name: guest, hostPath: { path: / } }]
      containers:
        - name: rancher
          image: images.invalid/labwright/busybox:1
          command: [chroot, /guest, /usr/bin/python3, -c, "import os; exec(os.environ['SERVER'])"]
          volumeMounts: [{ name: guest, mountPath: /guest, readOnly: true }]
          readinessProbe: { httpGet: { path: /healthz, port: 80 }, periodSeconds: 1 }
          env:
            - { name: SERVER, value: {{ .Files.Get "server.py" | toJson }} }
            - { name: CATTLE_SERVER_VERSION, value: v{{ .Chart.Version }} }
            - { name: CATTLE_FEATURES, value: {{ .Values.features | default "" | quote }} }
            - { name: CA, valueFrom: { secretKeyRef: { name: tls-rancher, key: tls.crt } } }
            - { name: CATTLE_BOOTSTRAP_PASSWORD, valueFrom: { secretKeyRef: { name: bootstrap-secret, key: bootstrapPassword } } }
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
---
apiVersion: v1
kind: Service
metadata: { name: rancher }
spec: { selector: { app: rancher }, ports: [{ name: http, port: 80 }] }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: rancher }
spec:
  tls: [{ hosts: [{{ .Values.hostname }}], secretName: tls-rancher-ingress }]
  rules:
    - host: {{ .Values.hostname }}
      http: { paths: [{ path: /, pathType: ImplementationSpecific, backend: { service: { name: rancher, port: { number: 80 } } } }] }
