# A chart's Role can give only what its maker has, and leader election records Events.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zoperator-extension-events
  labels:
    userconfig.myoperator.01cloud.io/aggregate-to-owner: "true"
rules:
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [create, update, patch]
