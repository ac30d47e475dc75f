#!/bin/bash
# The preset of this lab has the class already.
kubectl get storageclass course || kubectl apply -f - <<END
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: course }
provisioner: kubernetes.io/no-provisioner
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: course-1 }
spec:
  storageClassName: course
  capacity: { storage: 1Gi }
  accessModes: [ReadWriteOnce]
  hostPath: { path: /var/lib/course/1, type: DirectoryOrCreate }
END
