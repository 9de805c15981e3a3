# oc project needs the project. custom-host lets a Route name its host: confine that with policy.hostnames.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zoperator-extension-openshift-read
  labels:
    userconfig.myoperator.01cloud.io/aggregate-to-viewer: "true"
rules:
- apiGroups: [project.openshift.io]
  resources: [projects]
  verbs: [get]
- apiGroups: [route.openshift.io]
  resources: [routes]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zoperator-extension-openshift
  labels:
    userconfig.myoperator.01cloud.io/aggregate-to-developer: "true"
rules:
- apiGroups: [route.openshift.io]
  resources: [routes]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [route.openshift.io]
  resources: [routes/custom-host]
  verbs: [create, update]
