# A Job would never finish here, since the control plane has no node.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-hook
  annotations:
    helm.sh/hook: pre-install,pre-upgrade,pre-rollback
data:
  revision: {{ .Release.Revision | quote }}
