# Helm keeps its releases in Secrets, and most charts have a service account.
# Developers can then read every Secret of the namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zoperator-extension-helm
  labels:
    userconfig.myoperator.01cloud.io/aggregate-to-developer: "true"
rules:
- apiGroups: [""]
  resources: [secrets, serviceaccounts]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
