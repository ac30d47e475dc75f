# A node's proxy, DNS and pod network use the kubelet's credentials.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: node-network }
rules:
  - { apiGroups: [""], resources: [nodes, namespaces, services, endpoints], verbs: [get, list, watch] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
  - { apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: node-network }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: node-network }
subjects: [{ apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:nodes" }]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: routes.route.openshift.io }
spec:
  group: route.openshift.io
  scope: Namespaced
  names: { kind: Route, plural: routes, singular: route }
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
