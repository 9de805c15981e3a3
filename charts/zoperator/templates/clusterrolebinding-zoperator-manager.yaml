{{- /* Generated from config/ by make chart. */ -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: zoperator-manager
  labels:
    app.kubernetes.io/name: zoperator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: zoperator-manager
subjects:
- kind: ServiceAccount
  name: zoperator-controller-manager
  namespace: {{ toJson .Release.Namespace }}
