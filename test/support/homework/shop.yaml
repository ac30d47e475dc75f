# An application with a volume, three ways in, and two clients.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: shop }
spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: shop }
spec:
  selector: { matchLabels: { app: shop } }
  template:
    metadata: { labels: { app: shop } }
    spec:
      containers: [{ name: shop, image: "shop:1", volumeMounts: [{ name: data, mountPath: /data }] }]
      volumes: [{ name: data, persistentVolumeClaim: { claimName: shop } }]
---
apiVersion: v1
kind: Service
metadata: { name: shop }
spec: { type: LoadBalancer, selector: { app: shop }, ports: [{ port: 8080, nodePort: 30080 }] }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: shop }
spec:
  rules:
    - host: shop.test
      http: { paths: [{ path: /, pathType: Prefix, backend: { service: { name: shop, port: { number: 8080 } } } }] }
---
apiVersion: v1
kind: Pod
metadata: { name: friend, labels: { role: friend } }
spec: { containers: [{ name: client, image: "shop:1", command: [sleep, 1d] }] }
---
apiVersion: v1
kind: Pod
metadata: { name: stranger }
spec: { containers: [{ name: client, image: "shop:1", command: [sleep, 1d] }] }
