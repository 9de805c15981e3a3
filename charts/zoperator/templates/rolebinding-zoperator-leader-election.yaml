{{- /* Generated from config/ by make chart. */ -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: zoperator-leader-election
  namespace: {{ toJson .Release.Namespace }}
  labels:
    app.kubernetes.io/name: zoperator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: zoperator-leader-election
subjects:
- kind: ServiceAccount
  name: zoperator-controller-manager
  namespace: {{ toJson .Release.Namespace }}
