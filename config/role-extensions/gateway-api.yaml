# Only the routes that have host names, which policy.hostnames can confine.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zoperator-extension-gateway-api-read
  labels:
    userconfig.myoperator.01cloud.io/aggregate-to-viewer: "true"
rules:
- apiGroups: [gateway.networking.k8s.io]
  resources: [httproutes, grpcroutes, tlsroutes]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zoperator-extension-gateway-api
  labels:
    userconfig.myoperator.01cloud.io/aggregate-to-developer: "true"
rules:
- apiGroups: [gateway.networking.k8s.io]
  resources: [httproutes, grpcroutes, tlsroutes]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
