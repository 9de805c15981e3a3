{{- /* Generated from config/ by make chart. */ -}}
apiVersion: v1
kind: Service
metadata:
  name: zoperator-metrics
  namespace: {{ toJson .Release.Namespace }}
  labels:
    control-plane: controller-manager
    app.kubernetes.io/name: zoperator
spec:
  selector:
    app.kubernetes.io/name: zoperator
    control-plane: controller-manager
  ports:
  - {name: https, port: 8443, targetPort: metrics}
