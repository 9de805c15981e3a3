# On a shared Prometheus, set ignoreNamespaceSelectors, enforcedNamespaceLabel and arbitraryFSAccessThroughSMs.deny,
# or a tenant's monitor can scrape other tenants and read the server's own token.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zoperator-extension-prometheus-operator-read
  labels:
    userconfig.myoperator.01cloud.io/aggregate-to-viewer: "true"
rules:
- apiGroups: [monitoring.coreos.com]
  resources: [servicemonitors, podmonitors, prometheusrules]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zoperator-extension-prometheus-operator
  labels:
    userconfig.myoperator.01cloud.io/aggregate-to-developer: "true"
rules:
- apiGroups: [monitoring.coreos.com]
  resources: [servicemonitors, podmonitors, prometheusrules]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
