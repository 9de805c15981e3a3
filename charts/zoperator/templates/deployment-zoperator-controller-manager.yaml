{{- /* Generated from config/ by make chart. */ -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: zoperator-controller-manager
  namespace: {{ toJson .Release.Namespace }}
  labels:
    app.kubernetes.io/name: zoperator
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app.kubernetes.io/name: zoperator
      control-plane: controller-manager
  template:
    metadata:
      labels:
        app.kubernetes.io/name: zoperator
        control-plane: controller-manager
      annotations:
        kubectl.kubernetes.io/default-container: manager
    spec:
      serviceAccountName: zoperator-controller-manager
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: manager
        image: {{ include "zoperator.image" . }}
        command: [/manager]
        args: {{ include "zoperator.args" (list . "--leader-elect" "--metrics-bind-address=:8443") }}
        ports:
        - {name: metrics, containerPort: 8443}
        - {name: probes, containerPort: 8081}
        livenessProbe:
          httpGet: {path: /healthz, port: probes}
          initialDelaySeconds: 15
          periodSeconds: 20
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: probes}
          periodSeconds: 5
          timeoutSeconds: 5
        resources: {{ toJson .Values.resources }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        imagePullPolicy: {{ toJson .Values.image.pullPolicy }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      priorityClassName: {{ toJson .Values.priorityClassName }}
