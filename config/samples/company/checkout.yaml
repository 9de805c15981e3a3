apiVersion: myoperator.01cloud.io/v1alpha1
kind: UserConfig
metadata:
  name: checkout
spec:
  identity:
    username: checkout
    subject: {kind: Group, name: "oidc:checkout-leads"}
    contact: checkout@example.com
  clusterRoles: [admin]
  profiles: [critical]
  members:
  - {kind: Group, name: "oidc:checkout", role: developer}
  namespaces:
  - name: prod
    namespace: {podSecurity: restricted}
    members: [{kind: Group, name: "oidc:checkout", role: viewer}]
