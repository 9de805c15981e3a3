# A SealedSecret holds only ciphertext, so viewers may read it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zoperator-extension-sealed-secrets-read
  labels:
    userconfig.myoperator.01cloud.io/aggregate-to-viewer: "true"
rules:
- apiGroups: [bitnami.com]
  resources: [sealedsecrets]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zoperator-extension-sealed-secrets
  labels:
    userconfig.myoperator.01cloud.io/aggregate-to-developer: "true"
rules:
- apiGroups: [bitnami.com]
  resources: [sealedsecrets]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
