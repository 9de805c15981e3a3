{{- /* Generated from config/ by make chart. */ -}}
# Bind this to whoever scrapes the manager.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zoperator-metrics-reader
  labels:
    app.kubernetes.io/name: zoperator
rules:
- nonResourceURLs: [/metrics]
  verbs: [get]
