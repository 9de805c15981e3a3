---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/contact: legacy@example.com
    userconfig.myoperator.01cloud.io/object: Namespace//legacy
    userconfig.myoperator.01cloud.io/origin: Adopted
    userconfig.myoperator.01cloud.io/owner: legacy
    userconfig.myoperator.01cloud.io/username: legacy
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: legacy
    userconfig.myoperator.01cloud.io/namespace: home
    userconfig.myoperator.01cloud.io/tenant: legacy
  name: legacy
spec: {}
status: {}
