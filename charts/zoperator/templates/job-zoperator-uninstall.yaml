{{- /* Generated from config/ by make chart. */ -}}
apiVersion: batch/v1
kind: Job
metadata:
  name: zoperator-uninstall
  namespace: {{ toJson .Release.Namespace }}
  labels:
    app.kubernetes.io/name: zoperator
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  # So that an uninstall that Helm has given up on does not go on, or begin, much later.
  activeDeadlineSeconds: 1800
  template:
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
        args: {{ include "zoperator.args" (list . (print "--helm-uninstall=" .Release.Name)) }}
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
      restartPolicy: Never
