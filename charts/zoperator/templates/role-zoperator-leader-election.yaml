{{- /* Generated from config/ by make chart. */ -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: zoperator-leader-election
  namespace: {{ toJson .Release.Namespace }}
  labels:
    app.kubernetes.io/name: zoperator
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [zoperator.myoperator.01cloud.io]
  verbs: [get, update]
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
