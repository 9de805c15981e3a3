{{- /* Generated from config/ by make chart. */ -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: zoperator-controller-manager
  namespace: {{ toJson .Release.Namespace }}
  labels:
    app.kubernetes.io/name: zoperator
