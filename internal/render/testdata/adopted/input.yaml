apiVersion: myoperator.01cloud.io/v1alpha1
kind: UserConfig
metadata: {name: legacy}
spec:
  identity: {username: legacy, contact: legacy@example.com}
  namespace: {name: legacy}
  clusterRoles: []
status: {namespaceOrigin: Adopted}
