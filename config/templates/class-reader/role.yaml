apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: class-reader
rules:
- apiGroups: [storage.k8s.io]
  resources: [storageclasses]
  verbs: [get, list, watch]
- apiGroups: [networking.k8s.io]
  resources: [ingressclasses]
  verbs: [get, list, watch]
