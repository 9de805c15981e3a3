# kubectl debug, eviction and resizing. The namespace's Pod Security level and policy hold for a debug container too.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zoperator-extension-debugging
  labels:
    userconfig.myoperator.01cloud.io/aggregate-to-developer: "true"
rules:
- apiGroups: [""]
  resources: [pods/ephemeralcontainers, pods/resize]
  verbs: [get, update, patch]
- apiGroups: [""]
  resources: [pods/eviction]
  verbs: [create]
